package dev.odradek.protocol.record;

import dev.odradek.protocol.compression.CompressionCodec;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.util.OptionalLong;
import java.util.function.IntPredicate;

/**
 * Makes a batch again, in another codec or with fewer records. Its range of offsets, its epoch and
 * its producer's sequence stay as they were, and no record is ever held whole.
 *
 * @param deleteHorizonMs when its tombstones may go (KIP-534), if that is to be noted
 * @param maxBatchBytes past which it throws {@link TooLargeException}
 */
public record BatchRewriter(
    CompressionCodec codec, OptionalLong deleteHorizonMs, int maxBatchBytes) {
  /** Borrows the original. The result lives on the heap, and needs no release. */
  public BatchView rewrite(BatchView original, IntPredicate keepsRecordAt) {
    // The horizon has no field of its own: it takes the place of the base timestamp.
    long baseTimestamp = deleteHorizonMs.orElse(original.baseTimestamp());
    long maxTimestamp = BatchView.NO_TIMESTAMP;
    int count = 0;
    try (var in = new RecordReader(original);
        var out = new RecordOutput(codec, maxBatchBytes)) {
      for (int index = 0; in.next(); index++) {
        if (keepsRecordAt.test(index)) {
          in.copyTo(out, baseTimestamp);
          maxTimestamp = Math.max(maxTimestamp, in.timestamp());
          count++;
        }
      }
      int attributes =
          (original.attributes() & ~BatchView.COMPRESSION_BITS)
              | codec.type().id()
              | (deleteHorizonMs.isPresent() ? BatchView.DELETE_HORIZON_BIT : 0);
      return withHeaderOf(original, out.finish())
          .completeHeader(attributes, baseTimestamp, maxTimestamp, count);
    }
  }

  /** What is left of a batch, or of its header, when every record is gone. */
  public static BatchView emptied(BatchView original) {
    int dropped = BatchView.COMPRESSION_BITS | BatchView.DELETE_HORIZON_BIT;
    return withHeaderOf(original, Unpooled.wrappedBuffer(new byte[BatchView.HEADER_BYTES]))
        .completeHeader(
            original.attributes() & ~dropped, BatchView.NO_TIMESTAMP, original.maxTimestamp(), 0);
  }

  private static BatchView withHeaderOf(BatchView original, ByteBuf batch) {
    return BatchView.first(
        batch.setBytes(0, original.buffer(), original.start(), BatchView.HEADER_BYTES));
  }
}
