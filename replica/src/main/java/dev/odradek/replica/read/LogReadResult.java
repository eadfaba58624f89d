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
 * What one partition gave. Its receiver releases the records.
 *
 * @param lastStableOffset for a consumer, where transactions are open from; for a follower, what
 *     every replica holds
 * @param abortedTxns the aborted transactions among the records, for a reader that leaves them out
 * @param divergingEpoch where the reader's log parts from this one, if it does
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

  /** Whether the reader should hear of it now, however few bytes there are. */
  public boolean mustRespondNow() {
    return error != NONE || divergingEpoch != null;
  }
}
