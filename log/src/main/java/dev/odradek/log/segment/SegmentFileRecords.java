package dev.odradek.log.segment;

import dev.odradek.log.file.SharedFile;
import dev.odradek.protocol.wire.StreamedRecords;
import io.netty.buffer.ByteBuf;
import java.io.IOException;
import java.nio.channels.WritableByteChannel;

/**
 * A range of whole batches in a segment's file, like Kafka's {@code FileRecords}. It pins the file
 * until it is released.
 */
record SegmentFileRecords(SharedFile.Pin pin, int position, int sizeBytes)
    implements StreamedRecords {
  @Override
  public void copyTo(ByteBuf target, int skippedBytes, int countBytes) throws IOException {
    target.ensureWritable(countBytes);
    pin.file()
        .read(target.nioBuffer(target.writerIndex(), countBytes), (long) position + skippedBytes);
    target.writerIndex(target.writerIndex() + countBytes);
  }

  @Override
  public long transferTo(WritableByteChannel target, long sentBytes) throws IOException {
    return pin.file().transferTo(position + sentBytes, sizeBytes - sentBytes, target);
  }

  @Override
  public void release() {
    pin.close();
  }
}
