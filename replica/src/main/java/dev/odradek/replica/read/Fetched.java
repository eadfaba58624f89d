package dev.odradek.replica.read;

import static dev.odradek.protocol.ErrorCode.NONE;

import dev.odradek.log.segment.Abort;
import dev.odradek.log.segment.Slice;
import dev.odradek.log.state.EpochHistory.EpochEnd;
import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.wire.Records;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What one partition gave. Its receiver releases the records.
 *
 * @param stableOffset for a consumer, where transactions are open from; for a follower, what every
 *     replica holds
 * @param aborts the aborted transactions among the records, for a reader that leaves them out
 * @param divergence where the reader's log parts from this one, if it does
 */
public record Fetched(
    ErrorCode error,
    long highWatermark,
    long stableOffset,
    long startOffset,
    Slice slice,
    List<Abort> aborts,
    @Nullable EpochEnd divergence) {
  public static Fetched failed(ErrorCode error) {
    return new Fetched(error, -1, -1, -1, Slice.NOTHING, List.of(), null);
  }

  Fetched with(Records others, List<Abort> otherAborts) {
    return new Fetched(
        error,
        highWatermark,
        stableOffset,
        startOffset,
        new Slice(others, slice.untilOffset(), true),
        otherAborts,
        divergence);
  }

  public Records records() {
    return slice.records();
  }

  /** Whether the reader should hear of it now, however few bytes there are. */
  public boolean isUrgent() {
    return error != NONE || divergence != null;
  }
}
