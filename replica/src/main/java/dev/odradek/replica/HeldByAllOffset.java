package dev.odradek.replica;

import dev.odradek.metadata.cluster.PartitionRegistration;

/**
 * The offset below which every assigned replica holds the log. The log cleaner removes tombstones
 * only below it. Kafka has no counterpart, and relies on {@code delete.retention.ms} alone.
 *
 * <p><b>The problem.</b> Each replica compacts its own log. If one removed a tombstone while
 * another was down, that other replica would never receive it. It would keep the deleted key, and
 * bring it back for consumers once it is elected.
 *
 * <p><b>How it works.</b> The high watermark covers only the ISR, so it is the held-by-all offset
 * only while every replica is in the ISR. At any other time the offset is 0, and all tombstones
 * stay. A follower cannot use its own high watermark, because its snapshot may still show a full
 * ISR after the leader's has shrunk. It uses what the leader last sent in the {@code
 * last_stable_offset} field of a Fetch response, which has no other use for a follower.
 */
final class HeldByAllOffset {
  private volatile long reportedByLeader;

  void updateFromLeader(long offset) {
    reportedByLeader = offset;
  }

  /**
   * Returns the offset. Read {@code highWatermark} before {@code registration}: in the other order,
   * the ISR could shrink and the high watermark advance in between.
   */
  long get(long highWatermark, PartitionRegistration registration, boolean isLeader) {
    if (registration.leaderAndIsr().isr().size() != registration.replicas().size()) {
      return 0;
    }
    return isLeader ? highWatermark : reportedByLeader;
  }
}
