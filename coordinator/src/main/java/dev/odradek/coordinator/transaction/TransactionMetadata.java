package dev.odradek.coordinator.transaction;

import dev.odradek.protocol.TopicPartition;
import dev.odradek.protocol.record.TxnMarker;
import java.util.LinkedHashSet;
import java.util.Set;

/**
 * All that is known of one transactional id.
 *
 * @param previousProducer who asked for the present epoch, and may ask again to learn it
 * @param nextProducerId takes over once the markers are written, if the epochs have run out; or -1
 * @param hasBumpedEpoch whether the last transaction was ended under a higher epoch than it ran in
 * @param startedMs when the last transaction began, or -1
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
  /** An id that was never used, or has expired. */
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

  /** What the producer's next transaction runs under. */
  public ProducerIdAndEpoch nextProducer() {
    return nextProducerId < 0 ? producer : ProducerIdAndEpoch.withFirstEpoch(nextProducerId);
  }

  TransactionMetadata withPartitions(Set<TopicPartition> added, long nowMs) {
    Set<TopicPartition> all = new LinkedHashSet<>(partitions);
    all.addAll(added);
    return new TransactionMetadata(
        producer,
        ProducerIdAndEpoch.NO_PRODUCER,
        -1,
        false,
        TransactionState.ONGOING,
        all,
        timeoutMs,
        state == TransactionState.ONGOING ? startedMs : nowMs,
        nowMs);
  }

  TransactionMetadata prepared(boolean isCommit, long nowMs) {
    return new TransactionMetadata(
        producer,
        ProducerIdAndEpoch.NO_PRODUCER,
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

  /** For when every partition has the marker. */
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
