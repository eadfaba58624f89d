package dev.odradek.coordinator;

import dev.odradek.coordinator.record.StoredRecord;
import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.TopicPartition;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** One partition of an internal topic, for as long as this broker leads it in one epoch. */
public interface CoordinatorLog {
  /** Gives the log of a partition that this broker has just come to lead, unless it is offline. */
  interface Opener {
    @Nullable CoordinatorLog open(TopicPartition partition, int leaderEpoch);
  }

  /** Passes the key and value of every record, oldest first. A null value is a tombstone. */
  void replay(BiConsumer<byte[], byte @Nullable []> target) throws IOException;

  /** Appends all of the records, or none and says why. */
  ErrorCode append(List<? extends StoredRecord> records);

  /** Completes when all that has been appended is replicated, or with the reason why it is not. */
  CompletableFuture<ErrorCode> whenCommitted();
}
