package dev.odradek.replica.read;

import static dev.odradek.protocol.ErrorCode.NONE;
import static dev.odradek.protocol.ErrorCode.OFFSET_NOT_AVAILABLE;

import dev.odradek.log.LogView;
import dev.odradek.log.LogView.TimedOffset;
import dev.odradek.log.PartitionLog;
import dev.odradek.protocol.ErrorCode;
import dev.odradek.replica.Partition;
import java.io.IOException;
import java.util.Optional;

/** The answer to "which offset has this time?", where a few negative times have other meanings. */
public record OffsetLookup(ErrorCode error, long offset, long timestamp, int leaderEpoch) {
  public static final long LATEST = -1;
  public static final long EARLIEST = -2;
  public static final long LARGEST_TIMESTAMP = -3;
  public static final long EARLIEST_LOCAL = -4;

  /** No match, if the error is NONE. */
  public static OffsetLookup nothing(ErrorCode error) {
    return new OffsetLookup(error, -1, -1, -1);
  }

  public static boolean readsRecords(long time) {
    return time >= 0 || time == LARGEST_TIMESTAMP;
  }

  public static OffsetLookup find(
      Partition partition, long time, int clientEpoch, Isolation isolation) {
    ErrorCode error = partition.checkLeader(clientEpoch);
    if (error != NONE) {
      return nothing(error);
    }
    // An earlier leader may have shown a later end, and the end that clients see never goes back.
    boolean isEndKnown = isolation == Isolation.APPENDED || partition.hasSettledHighWatermark();
    PartitionLog log = partition.log();
    LogView view = log.view();
    long endOffset = isolation.endOf(view);
    if (time == EARLIEST || time == EARLIEST_LOCAL) {
      return new OffsetLookup(NONE, view.startOffset(), -1, log.epochAt(view.startOffset()));
    }
    if (time == LATEST) {
      return isEndKnown
          ? new OffsetLookup(NONE, endOffset, -1, partition.leaderEpoch())
          : nothing(OFFSET_NOT_AVAILABLE);
    }
    if (!readsRecords(time)) {
      return nothing(NONE); // The other negative times ask about tiered storage.
    }
    try {
      TimedOffset found =
          log.<Optional<TimedOffset>>read(
                  latest ->
                      Optional.ofNullable(
                          time == LARGEST_TIMESTAMP
                              ? latest.withLargestTimestamp(endOffset)
                              : latest.firstAtOrAfter(time, endOffset)))
              .orElse(null);
      return found == null
          ? nothing(isEndKnown ? NONE : OFFSET_NOT_AVAILABLE)
          : new OffsetLookup(NONE, found.offset(), found.timestamp(), log.epochAt(found.offset()));
    } catch (IOException e) {
      return nothing(partition.failure(e));
    }
  }
}
