package dev.odradek.log.segment;

import dev.odradek.protocol.wire.Records;

/**
 * What a read found. Its receiver releases the records.
 *
 * @param untilOffset they are all the batches that begin below it
 * @param isPartial whether more could have been read already, but for a size limit or a segment's
 *     end; waiting would then add nothing
 */
public record LogSlice(Records records, long untilOffset, boolean isPartial) {
  public static final LogSlice EMPTY = new LogSlice(Records.EMPTY, -1, false);
}
