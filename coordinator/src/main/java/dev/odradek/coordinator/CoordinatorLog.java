package dev.odradek.coordinator;

import dev.odradek.coordinator.membership.TxnProducer;
import dev.odradek.coordinator.record.CoordinatorRecord;
import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.TopicPartition;
import dev.odradek.protocol.record.TxnMarker;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One partition of an internal topic, for as long as this broker leads it in one epoch. */
public interface CoordinatorLog {
  /** Gives the log of a partition that this broker has just come to lead, unless it is offline. */
  interface Opener {
    @Nullable CoordinatorLog open(TopicPartition partition, int leaderEpoch);
  }

  /** Takes a record. A null value is a tombstone, and a producer id is -1 outside a transaction. */
  interface RecordConsumer {
    void accept(byte[] key, byte @Nullable [] value, long producerId);
  }

  /** A replica that is elected while it cuts its log cannot be read until that is done. */
  CompletableFuture<Void> whenReadable();

  /** Passes every record and marker, oldest first. */
  void replay(RecordConsumer records, Consumer<TxnMarker> markers) throws IOException;

  /** Appends all of the records, in a transaction or not, or else none and says why. */
  ErrorCode append(List<? extends CoordinatorRecord> records, @Nullable TxnProducer txnProducer);

  ErrorCode append(TxnMarker marker);

  /** Completes when all that has been appended is replicated, or with the reason why it is not. */
  CompletableFuture<ErrorCode> whenCommitted();

  /** The same, once it is also sure that no other broker has come to lead. */
  CompletableFuture<ErrorCode> whenCommittedAndStillLeader();
}
