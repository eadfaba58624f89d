package dev.odradek.log.segment;

import dev.odradek.protocol.wire.Records;

/**
 * The result of reading a log. Whoever receives it releases the records.
 *
 * @param untilOffset the offset below which all of the returned batches begin
 * @param isPartial true if a size limit or the segment's end stopped the read while more was
 *     available, so that a fetch would gain nothing by waiting
 */
public record LogSlice(Records records, long untilOffset, boolean isPartial) {
  public static final LogSlice EMPTY = new LogSlice(Records.EMPTY, -1, false);
}
