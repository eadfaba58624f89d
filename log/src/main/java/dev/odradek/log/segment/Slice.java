package dev.odradek.log.segment;

import dev.odradek.protocol.wire.Records;

/**
 * What a read found. Its receiver releases the records.
 *
 * @param isPartial whether more could have been read already, but for a size limit or a segment's
 *     end; waiting would then add nothing
 */
public record Slice(Records records, boolean isPartial) {
  public static final Slice NOTHING = new Slice(Records.EMPTY, false);
}
