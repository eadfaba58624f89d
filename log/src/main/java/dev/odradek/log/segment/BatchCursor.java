package dev.odradek.log.segment;

import dev.odradek.log.file.SharedFile;
import dev.odradek.protocol.record.BatchView;
import dev.odradek.protocol.wire.Records;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.zip.CRC32C;

/**
 * Iterates over the batches in a segment's file through a small buffer, and checks that each header
 * is plausible. It pins the file until it is closed.
 */
public final class BatchCursor implements AutoCloseable {
  /** Covers the distance between two index entries at the default {@code index.interval.bytes}. */
  static final int LOOKUP_WINDOW_BYTES = 4096 + 2 * BatchView.HEADER_BYTES;

  static final int SCAN_WINDOW_BYTES = 64 * 1024;

  private final SharedFile.Pin pin;
  private final int end;
  private final ByteBuf window;
  private int windowStart;
  private int position;
  private int nextPosition;
  private long nextOffset;

  BatchCursor(SharedFile file, int start, int end, long lowestOffset, int windowBytes)
      throws IOException {
    this.end = end;
    window = Unpooled.wrappedBuffer(new byte[Math.min(windowBytes, end)]).clear();
    position = start;
    nextPosition = start;
    nextOffset = lowestOffset;
    pin = file.pin();
  }

  /** Moves to the next batch, or returns false at the end. */
  public boolean next() throws IOException {
    position = nextPosition;
    if (position >= end) {
      return false;
    }
    if (end - position < BatchView.HEADER_BYTES) {
      throw corrupt();
    }
    BatchView header = header();
    if (header.magic() != BatchView.MAGIC
        || header.sizeBytes() < BatchView.HEADER_BYTES
        || header.sizeBytes() > end - position
        || header.baseOffset() < nextOffset
        || header.lastOffsetDelta() < 0) {
      throw corrupt();
    }
    nextPosition = position + header.sizeBytes();
    nextOffset = header.lastOffset() + 1;
    return true;
  }

  /** Moves to the batch that holds or follows {@code offset}, or returns false at the end. */
  boolean advanceTo(long offset) throws IOException {
    while (next()) {
      if (header().lastOffset() >= offset) {
        return true;
      }
    }
    return false;
  }

  /**
   * Makes {@link #next} continue from the batch at that position, or from the current batch if that
   * is later.
   */
  void skipTo(int batchPosition) {
    nextPosition = Math.max(position, batchPosition);
    nextOffset = Long.MIN_VALUE;
  }

  /** Returns the position of the current batch, or the end position after the last. */
  public int position() {
    return position;
  }

  /** Returns the current batch's header, which is valid until the next call on this cursor. */
  public BatchView header() throws IOException {
    return new BatchView(window, fillWindow(position, BatchView.HEADER_BYTES));
  }

  /** Returns true if the file ends before the current batch does. */
  boolean isIncomplete() throws IOException {
    return end - position < BatchView.HEADER_BYTES || header().sizeBytes() > end - position;
  }

  /** Checks the current batch's CRC, without holding more of it than fits the window. */
  public void verify() throws IOException {
    int expected = header().storedChecksum();
    var crc = new CRC32C();
    for (int at = position + BatchView.CHECKSUMMED_FROM; at < nextPosition; ) {
      int count = Math.min(window.capacity(), nextPosition - at);
      crc.update(window.array(), fillWindow(at, count), count);
      at += count;
    }
    if ((int) crc.getValue() != expected) {
      throw corrupt();
    }
  }

  /** Returns a copy of the current batch on the heap, after checking its CRC. */
  public BatchView load() throws IOException {
    verify(); // The CRC is checked first, so that a corrupt length allocates nothing.
    ByteBuf batch = Unpooled.wrappedBuffer(new byte[nextPosition - position]).clear();
    while (batch.isWritable()) {
      int count = Math.min(window.capacity(), batch.writableBytes());
      batch.writeBytes(window, fillWindow(position + batch.writerIndex(), count), count);
    }
    return BatchView.first(batch);
  }

  /**
   * Returns a range of whole batches, which stays readable after the cursor is closed, until it is
   * released.
   */
  public Records slice(int start, int sizeBytes) {
    return new SegmentFileRecords(pin.retain(), start, sizeBytes);
  }

  /** Makes the window hold a range of the file, and returns where in the window it starts. */
  private int fillWindow(int start, int countBytes) throws IOException {
    if (start < windowStart || start - windowStart > window.writerIndex() - countBytes) {
      int count = Math.min(window.capacity(), end - start);
      pin.file().read(ByteBuffer.wrap(window.array(), 0, count), start);
      window.writerIndex(count);
      windowStart = start;
    }
    return start - windowStart;
  }

  private CorruptSegmentException corrupt() {
    return new CorruptSegmentException(pin.owner().path(), position);
  }

  @Override
  public void close() {
    pin.close();
  }
}
