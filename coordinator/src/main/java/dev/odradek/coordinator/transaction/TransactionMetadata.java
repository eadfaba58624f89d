package dev.odradek.coordinator.transaction;

import dev.odradek.protocol.TopicPartition;
import dev.odradek.protocol.record.TxnMarker;
import java.util.LinkedHashSet;
import java.util.Set;

/**
 * The immutable state of one transactional id.
 *
 * @param previousProducer the id and epoch on whose behalf the current epoch was bumped, which may
 *     retry to learn the result; or {@link ProducerIdAndEpoch#NO_PRODUCER}
 * @param nextProducerId the producer id that takes over once the markers are written, if the epochs
 *     are exhausted; otherwise -1
 * @param hasBumpedEpoch whether the last transaction was ended under a higher epoch than it ran in
 * @param startedMs when the last transaction began, by the wall clock, or -1
 */
public record TransactionMetadata(
    ProducerIdAndEpoch producer,
    ProducerIdAndEpoch previousProducer,
    long nextProducerId,
    boolean hasBumpedEpoch,
    TransactionState state,
    Set<TopicPartition> partitions,
    int timeoutMs,
    long startedMs,
    long updatedMs) {
  /** The state of an id that was never used, or has expired. */
  public static final TransactionMetadata ABSENT =
      new TransactionMetadata(
          ProducerIdAndEpoch.NO_PRODUCER,
          ProducerIdAndEpoch.NO_PRODUCER,
          -1,
          false,
          TransactionState.DEAD,
          Set.of(),
          0,
          -1,
          -1);

  static TransactionMetadata empty(
      ProducerIdAndEpoch producer, ProducerIdAndEpoch previousProducer, int timeoutMs, long nowMs) {
    return new TransactionMetadata(
        producer,
        previousProducer,
        -1,
        false,
        TransactionState.EMPTY,
        Set.of(),
        timeoutMs,
        -1,
        nowMs);
  }

  /** Returns the id and epoch for the producer's next transaction. */
  public ProducerIdAndEpoch nextProducer() {
    return nextProducerId < 0 ? producer : ProducerIdAndEpoch.withFirstEpoch(nextProducerId);
  }

  TransactionMetadata withPartitions(Set<TopicPartition> added, long nowMs) {
    Set<TopicPartition> all = new LinkedHashSet<>(partitions);
    all.addAll(added);
    return new TransactionMetadata(
        producer,
        // As in Kafka, a bump may be retried until the next one, but a change of id only until now.
        previousProducer.id() == producer.id() ? previousProducer : ProducerIdAndEpoch.NO_PRODUCER,
        -1,
        false,
        TransactionState.ONGOING,
        all,
        timeoutMs,
        state == TransactionState.ONGOING ? startedMs : nowMs,
        nowMs);
  }

  /** Returns the same state with other partitions, for a test cluster that restores it. */
  public TransactionMetadata withOnly(Set<TopicPartition> others) {
    return new TransactionMetadata(
        producer,
        previousProducer,
        nextProducerId,
        hasBumpedEpoch,
        state,
        others,
        timeoutMs,
        startedMs,
        updatedMs);
  }

  TransactionMetadata prepared(boolean isCommit, long nowMs) {
    return new TransactionMetadata(
        producer,
        previousProducer,
        -1,
        false,
        isCommit ? TransactionState.PREPARE_COMMIT : TransactionState.PREPARE_ABORT,
        partitions,
        timeoutMs,
        state == TransactionState.ONGOING ? startedMs : nowMs,
        nowMs);
  }

  TransactionMetadata withBumpedEpoch(ProducerIdAndEpoch requester, long newProducerId) {
    return new TransactionMetadata(
        producer.withBumpedEpoch(),
        requester,
        newProducerId,
        true,
        state,
        partitions,
        timeoutMs,
        startedMs,
        updatedMs);
  }

  /** Returns the state once every partition has its marker. */
  public TransactionMetadata completed(long nowMs) {
    return new TransactionMetadata(
        nextProducer(),
        previousProducer,
        -1,
        hasBumpedEpoch,
        state == TransactionState.PREPARE_COMMIT
            ? TransactionState.COMPLETE_COMMIT
            : TransactionState.COMPLETE_ABORT,
        Set.of(),
        timeoutMs,
        startedMs,
        nowMs);
  }

  public TxnMarker marker(int coordinatorEpoch) {
    return new TxnMarker(
        producer.id(),
        producer.epoch(),
        state == TransactionState.PREPARE_COMMIT,
        coordinatorEpoch,
        hasBumpedEpoch);
  }
}
