package dev.odradek.coordinator.runtime;

import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.TopicPartition;
import dev.odradek.protocol.record.TxnMarker;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One partition of an internal topic, for as long as this broker leads it in one leader epoch. It
 * joins Kafka's {@code PartitionWriter} and {@code CoordinatorLoader}.
 */
public interface CoordinatorLog {
  /**
   * Gives the log of a partition that this broker has become the leader of, or null if the replica
   * is offline.
   */
  interface Opener {
    @Nullable CoordinatorLog open(TopicPartition partition, int leaderEpoch);
  }

  /**
   * Receives the records of a replay. A null value is a tombstone, and the producer id is -1
   * outside a transaction.
   */
  interface RecordConsumer {
    void accept(byte[] key, byte @Nullable [] value, long producerId);
  }

  /**
   * Completes when the log can be replayed. A replica that is elected during a truncation cannot be
   * read until that is done.
   */
  CompletableFuture<Void> whenReadable();

  /** Passes every record and marker to the consumers, oldest first. It may block. */
  void replay(RecordConsumer records, Consumer<TxnMarker> markers) throws IOException;

  /**
   * Appends the records as one batch, so that either all or none are stored.
   *
   * @param txnProducer the producer whose transaction the batch belongs to, or null
   */
  ErrorCode append(List<? extends CoordinatorRecord> records, @Nullable TxnProducer txnProducer);

  ErrorCode append(TxnMarker marker);

  long logEndOffset();

  /** Deletes the records below a committed offset, if this broker still leads. It may block. */
  void deleteRecordsBefore(long offset);

  /**
   * Completes with {@code NONE} once everything appended so far is committed, or with the error
   * that prevents it.
   */
  CompletableFuture<ErrorCode> whenCommitted();

  /**
   * Like {@link #whenCommitted}, but also confirms that no other broker has become the leader. An
   * operation that appends nothing would not find that out otherwise.
   */
  CompletableFuture<ErrorCode> whenCommittedAndStillLeader();
}
