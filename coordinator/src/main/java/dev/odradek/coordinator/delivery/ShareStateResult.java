package dev.odradek.coordinator.delivery;

import dev.odradek.protocol.ErrorCode;
import java.util.List;

/**
 * What the share coordinator answers about one share partition.
 *
 * @param stateEpoch changes when the state is reset or made again, which fences a leader that has
 *     the old one
 * @param startOffset -1 until the first fetch has fixed it
 */
public record ShareStateResult(
    ErrorCode error, int stateEpoch, long startOffset, List<StateBatch> batches) {
  /** Returns a result that says nothing but its error, which may be {@code NONE}. */
  public static ShareStateResult of(ErrorCode error) {
    return new ShareStateResult(error, -1, -1, List.of());
  }

  /**
   * Returns how many offsets between the two are not finished, or -1 if the group has yet to start.
   */
  public long lag(long logStartOffset, long endOffset) {
    if (startOffset < 0) {
      return -1;
    }
    long from = Math.max(startOffset, logStartOffset);
    long finished =
        batches.stream()
            .filter(batch -> batch.state().isFinished())
            .mapToLong(
                batch ->
                    Math.max(
                        0, Math.min(batch.last() + 1, endOffset) - Math.max(batch.first(), from)))
            .sum();
    return Math.max(0, endOffset - from - finished);
  }
}
