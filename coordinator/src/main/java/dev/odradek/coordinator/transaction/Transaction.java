package dev.odradek.coordinator.transaction;

import dev.odradek.protocol.TopicPartition;
import dev.odradek.protocol.record.Marker;
import java.util.LinkedHashSet;
import java.util.Set;

/**
 * All that is known of one transactional id.
 *
 * @param predecessor who asked for the present epoch, and may ask again to learn it
 * @param nextProducerId takes over once the markers are written, if the epochs have run out; or -1
 * @param hasRaisedEpoch whether the last transaction was ended under a higher epoch than it ran in
 * @param startedMs when the last transaction began, or -1
 */
public record Transaction(
    Identity producer,
    Identity predecessor,
    long nextProducerId,
    boolean hasRaisedEpoch,
    Status status,
    Set<TopicPartition> partitions,
    int timeoutMs,
    long startedMs,
    long updatedMs) {
  /** An id that was never used, or has expired. */
  public static final Transaction ABSENT =
      new Transaction(
          Identity.NOBODY, Identity.NOBODY, -1, false, Status.DEAD, Set.of(), 0, -1, -1);

  static Transaction fresh(Identity producer, Identity predecessor, int timeoutMs, long nowMs) {
    return new Transaction(
        producer, predecessor, -1, false, Status.EMPTY, Set.of(), timeoutMs, -1, nowMs);
  }

  /** What the producer's next transaction runs under. */
  public Identity successor() {
    return nextProducerId < 0 ? producer : Identity.firstOf(nextProducerId);
  }

  Transaction including(Set<TopicPartition> added, long nowMs) {
    Set<TopicPartition> all = new LinkedHashSet<>(partitions);
    all.addAll(added);
    return new Transaction(
        producer,
        Identity.NOBODY,
        -1,
        false,
        Status.ONGOING,
        all,
        timeoutMs,
        status == Status.ONGOING ? startedMs : nowMs,
        nowMs);
  }

  Transaction ending(boolean commits, long nowMs) {
    return new Transaction(
        producer,
        Identity.NOBODY,
        -1,
        false,
        commits ? Status.PREPARE_COMMIT : Status.PREPARE_ABORT,
        partitions,
        timeoutMs,
        status == Status.ONGOING ? startedMs : nowMs,
        nowMs);
  }

  Transaction underNextEpoch(Identity askedBy, long freshId) {
    return new Transaction(
        producer.raised(),
        askedBy,
        freshId,
        true,
        status,
        partitions,
        timeoutMs,
        startedMs,
        updatedMs);
  }

  /** For when every partition has the marker. */
  public Transaction completed(long nowMs) {
    return new Transaction(
        successor(),
        predecessor,
        -1,
        hasRaisedEpoch,
        status == Status.PREPARE_COMMIT ? Status.COMPLETE_COMMIT : Status.COMPLETE_ABORT,
        Set.of(),
        timeoutMs,
        startedMs,
        nowMs);
  }

  public Marker marker(int coordinatorEpoch) {
    return new Marker(
        producer.id(),
        producer.epoch(),
        status == Status.PREPARE_COMMIT,
        coordinatorEpoch,
        hasRaisedEpoch);
  }
}
