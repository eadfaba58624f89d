package dev.odradek.server.lab.reset;

import dev.odradek.metadata.cluster.ClusterSnapshot;
import dev.odradek.metadata.cluster.Topic;
import dev.odradek.protocol.TopicPartition;
import dev.odradek.protocol.Uuid;
import java.util.HashMap;
import java.util.Map;
import java.util.function.BooleanSupplier;

/** Where the consumer on one connection has got to in each partition. */
final class Fetcher {
  /**
   * The consumer's next fetch is at an offset from {@code fetchOffset} to {@code endOffset}, unless
   * it seeks.
   *
   * @param baseline the number of the {@link Baseline} under which it fetched
   * @param isRewinding whether it has been told to start again, and has yet to ask where
   */
  private record Position(
      long baseline, Uuid topicId, long fetchOffset, long endOffset, boolean isRewinding) {}

  final String clientId;
  final BooleanSupplier isConnected;
  private final Map<TopicPartition, Position> positions = new HashMap<>();
  private long sessionBaseline;

  Fetcher(String clientId, BooleanSupplier isConnected, Baseline baseline) {
    this.clientId = clientId;
    this.isConnected = isConnected;
    sessionBaseline = baseline.number();
  }

  /** Returns a topic's name, also for the id that the topic had before a reset. */
  synchronized String nameOf(String name, Uuid topicId, ClusterSnapshot cluster) {
    if (!name.isEmpty()) {
      return name;
    }
    Topic topic = cluster.topic(topicId);
    return topic != null
        ? topic.name()
        : positions.entrySet().stream()
            .filter(each -> each.getValue().topicId().equals(topicId))
            .map(each -> each.getKey().topic())
            .findAny()
            .orElse("");
  }

  /** Returns true for the first fetch after a reset. */
  synchronized boolean advanceTo(Baseline baseline) {
    boolean isFirst = sessionBaseline < baseline.number();
    sessionBaseline = baseline.number();
    return isFirst;
  }

  /**
   * Notes a fetch. Returns false if it is at the position from before the last reset. On a follower
   * that holds only once: the consumer starts again at the leader, and may be sent back here with
   * the same offset.
   */
  synchronized boolean onFetch(
      TopicPartition partition, Uuid topicId, long offset, Baseline baseline, boolean isAtLeader) {
    if (isStaleAt(partition, offset, baseline) && (isAtLeader || !isRewinding(partition))) {
      startRewinding(partition);
      return false;
    }
    positions.put(partition, new Position(baseline.number(), topicId, offset, offset, false));
    return true;
  }

  private boolean isRewinding(TopicPartition partition) {
    Position last = positions.get(partition);
    return last != null && last.isRewinding();
  }

  synchronized void onFetched(TopicPartition partition, long highWatermark) {
    positions.computeIfPresent(
        partition,
        (key, last) ->
            new Position(
                last.baseline(),
                last.topicId(),
                last.fetchOffset(),
                Math.max(last.endOffset(), highWatermark),
                last.isRewinding()));
  }

  synchronized void startRewinding(TopicPartition partition) {
    Position last = positions.getOrDefault(partition, new Position(-1, Uuid.ZERO, 0, 0, true));
    positions.put(
        partition,
        new Position(last.baseline(), last.topicId(), last.fetchOffset(), last.endOffset(), true));
  }

  /** Notes that the consumer has looked up an offset. Returns true if that was to start again. */
  synchronized boolean finishRewinding(TopicPartition partition) {
    return isRewinding(partition) && positions.remove(partition) != null;
  }

  /** Notes that the consumer was given this offset, so that a fetch at it may follow a seek. */
  synchronized void onLookup(TopicPartition partition, long offset, Baseline baseline) {
    if (isStaleAt(partition, offset, baseline)) {
      positions.remove(partition);
    }
  }

  private boolean isStaleAt(TopicPartition partition, long offset, Baseline baseline) {
    Position last = positions.get(partition);
    return last != null && offset >= last.fetchOffset() && hadReached(partition, offset, baseline);
  }

  /** Returns true if the consumer had got this far before the last reset, and not fetched since. */
  synchronized boolean hadReached(TopicPartition partition, long offset, Baseline baseline) {
    Position last = positions.get(partition);
    return last != null
        && last.baseline() < baseline.number()
        && offset > 0
        && offset <= last.endOffset();
  }

  synchronized boolean hasFetchedSince(TopicPartition partition, Baseline baseline) {
    Position last = positions.get(partition);
    return last != null && last.baseline() == baseline.number();
  }
}
