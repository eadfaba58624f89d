package dev.odradek.replica.read;

import static dev.odradek.protocol.ErrorCode.NONE;

import dev.odradek.log.segment.AbortedTxn;
import dev.odradek.log.segment.LogSlice;
import dev.odradek.log.state.LeaderEpochCache.EpochEndOffset;
import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.wire.Records;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The result of reading one partition. Its receiver releases the records.
 *
 * @param lastStableOffset for a follower, the held-by-all offset instead
 * @param abortedTxns the aborted transactions among the records, for a {@code read_committed}
 *     consumer
 * @param divergingEpoch the last leader epoch that the reader's log may share with this one, and
 *     its end offset; null if the logs do not diverge
 */
public record LogReadResult(
    ErrorCode error,
    long highWatermark,
    long lastStableOffset,
    long logStartOffset,
    LogSlice slice,
    List<AbortedTxn> abortedTxns,
    @Nullable EpochEndOffset divergingEpoch) {
  public static LogReadResult failed(ErrorCode error) {
    return new LogReadResult(error, -1, -1, -1, LogSlice.EMPTY, List.of(), null);
  }

  LogReadResult withRecords(Records others, List<AbortedTxn> otherAbortedTxns) {
    return new LogReadResult(
        error,
        highWatermark,
        lastStableOffset,
        logStartOffset,
        new LogSlice(others, slice.untilOffset(), true),
        otherAbortedTxns,
        divergingEpoch);
  }

  public Records records() {
    return slice.records();
  }

  /** Returns true if the result must be sent without waiting for more bytes. */
  public boolean mustRespondNow() {
    return error != NONE || divergingEpoch != null;
  }
}
