package dev.odradek.replica;

import dev.odradek.metadata.cluster.Placement;
import java.util.HashMap;
import java.util.Map;

/** What a leader knows during one leader epoch. It has no lock, clock or I/O of its own. */
final class LeaderTerm {
  private final int self;
  private final long startOffset;
  private final Map<Integer, Long> followerEndOffsets = new HashMap<>();
  private Placement placement;
  private int minIsr;

  LeaderTerm(int self, Placement placement, int configuredMinIsr, long startOffset) {
    this.self = self;
    this.startOffset = startOffset;
    this.placement = placement;
    update(placement, configuredMinIsr);
  }

  void update(Placement next, int configuredMinIsr) {
    placement = next;
    minIsr = Math.min(configuredMinIsr, next.replicas().size());
  }

  int epoch() {
    return placement.leadership().epoch();
  }

  /** The log's end when the term began. */
  long startOffset() {
    return startOffset;
  }

  boolean hasEnoughReplicas() {
    return placement.leadership().isr().size() >= minIsr;
  }

  /** Returns false if the broker is not a follower. */
  boolean recordFollowerEnd(int broker, long endOffset) {
    boolean isFollower = broker != self && placement.replicas().contains(broker);
    if (isFollower) {
      followerEndOffsets.put(broker, endOffset);
    }
    return isFollower;
  }

  /** Everything below this offset is on every replica that could be elected. */
  long committableOffset(long ownEndOffset) {
    if (!hasEnoughReplicas() || !placement.leadership().elr().isEmpty()) {
      return 0;
    }
    long offset = ownEndOffset;
    for (int replica : placement.leadership().isr()) {
      if (replica != self) {
        offset = Math.min(offset, followerEndOffsets.getOrDefault(replica, 0L));
      }
    }
    return offset;
  }
}
