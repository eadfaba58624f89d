package dev.odradek.server.seed;

import static dev.odradek.protocol.ErrorCode.NONE;
import static dev.odradek.protocol.ErrorCode.NOT_LEADER_OR_FOLLOWER;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.odradek.log.AppendResult;
import dev.odradek.platform.StartupException;
import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.message.ApiKey;
import dev.odradek.protocol.record.BatchView;
import dev.odradek.protocol.record.RecordReader;
import dev.odradek.protocol.record.ValidationResult;
import dev.odradek.protocol.record.VerificationGuard;
import dev.odradek.protocol.validation.LogValidator;
import dev.odradek.replica.Partition;
import dev.odradek.server.jsonl.RecordLine;
import java.io.IOException;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * Appends one partition's seeds on its leader, within one leader epoch. Seed number n belongs at
 * offset n, so the log end offset says where to continue after a crash or a change of leader.
 */
final class PartitionSeeder {
  private static final long COMMIT_TIMEOUT_MS = 10_000;

  private final SeededTopic topic;
  private final Partition leader;
  private final int epoch;
  private final long count;
  private final long alreadyWritten;
  private long seen;
  private long nextOffset;
  private boolean isDeposed;

  PartitionSeeder(SeededTopic topic, Partition leader, int epoch) {
    this.topic = topic;
    this.leader = leader;
    this.epoch = epoch;
    count = topic.countOf(leader.name().partition());
    nextOffset = leader.log().view().logEndOffset();
    alreadyWritten = Math.min(nextOffset, count);
  }

  /** Is given each of the partition's seeds in turn, and returns true if the log lacks it. */
  boolean lacksNext(RecordLine line) {
    seen++;
    // Seeding never continues after a client's record, so only the last record needs comparing.
    if (seen == alreadyWritten && !mayBeAt(seen - 1, line)) {
      throw writtenByClient();
    }
    return seen > alreadyWritten;
  }

  /** Returns false if the log has another record at the offset. Retention may have removed it. */
  private boolean mayBeAt(long offset, RecordLine line) {
    var isOther = new AtomicBoolean();
    try {
      leader
          .log()
          .read(
              view -> {
                view.scan(
                    Math.max(offset, view.logStartOffset()),
                    cursor -> {
                      isOther.set(hasOtherAt(cursor.load(), offset, line));
                      return false;
                    });
                return view;
              });
    } catch (IOException e) {
      onError(leader.storageError(e), e.toString());
    }
    return !isOther.get();
  }

  private static boolean hasOtherAt(BatchView batch, long offset, RecordLine line) {
    try (var records = new RecordReader(batch)) {
      while (records.next()) {
        if (records.offset() == offset) {
          return !Arrays.equals(records.key(), line.key())
              || !Arrays.equals(records.value(), line.value());
        }
      }
    }
    return false;
  }

  /** Borrows the partition's next batch, and appends it unless the leader has changed. */
  void append(BatchView batch, long nowMs) {
    ValidationResult validation =
        new LogValidator(leader.config().batchValidation(), ApiKey.PRODUCE.highestVersion(), nowMs)
            .validateAndConvert(batch.buffer(), Long.MAX_VALUE);
    boolean isAtExpectedOffset = leader.log().view().logEndOffset() == nextOffset;
    isDeposed |= leader.checkLeader(epoch) != NONE;
    if (isDeposed) {
      return;
    }
    if (!isAtExpectedOffset) {
      throw writtenByClient();
    }
    if (validation instanceof ValidationResult.Rejected rejected) {
      onError(rejected.error(), rejected.message());
    } else if (validation instanceof ValidationResult.Accepted accepted) {
      AppendResult appended =
          leader.append(accepted.batch(), VerificationGuard.UNVERIFIED, epoch, false);
      onError(appended.error(), appended.error().name());
      nextOffset += batch.recordCount();
    }
  }

  private void onError(ErrorCode error, @Nullable String cause) {
    isDeposed |= error == NOT_LEADER_OR_FOLLOWER;
    if (error != NONE && !isDeposed) {
      throw new StartupException(
          "Cannot write the seeds of %s: %s. Mend that, and the next start continues where this one ended."
              .formatted(leader.name(), cause));
    }
  }

  private StartupException writtenByClient() {
    return topic.cannotContinue("a client has since written to " + leader.name());
  }

  /** Completes with true once the whole ISR has all the seeds, and with false if it may not. */
  CompletableFuture<Boolean> whenCommitted() {
    return isDeposed
        ? completedFuture(false)
        : leader
            .replicationWait(epoch, COMMIT_TIMEOUT_MS)
            .whenCommitted(count)
            .thenApply(error -> error == NONE);
  }
}
