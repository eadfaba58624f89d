package dev.odradek.server.network;

import dev.odradek.protocol.wire.BufferedRecords;
import dev.odradek.protocol.wire.Message;
import dev.odradek.protocol.wire.Records;
import dev.odradek.protocol.wire.StreamedRecords;
import dev.odradek.protocol.wire.WireWriter;
import dev.odradek.protocol.wire.WireWriter.Splice;
import dev.odradek.server.request.Request;
import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;

/**
 * Encodes a connection's responses and writes them to its channel. How records are sent depends on
 * their size and on TLS:
 *
 * <ul>
 *   <li>Up to 64 KiB are copied into the response's buffer.
 *   <li>More go straight from their files, with {@code sendfile}.
 *   <li>Under TLS, which has to see the bytes, more are copied in chunks of 128 KiB while the
 *       channel is writable. A slow client then holds one chunk and not a whole response.
 * </ul>
 */
final class ResponseWriter {
  /**
   * Up to this size, copying the records costs less than the extra system calls of {@code
   * sendfile}.
   */
  private static final int MAX_COPIED_BYTES = 64 * 1024;

  private static final int TLS_CHUNK_BYTES = 128 * 1024;

  private final Channel channel;
  private final boolean hasTls;

  /** The parts of the last response that have yet to be copied. Only TLS uses it. */
  private final Queue<Records> unsentParts = new ArrayDeque<>(0);

  private int copiedOfFirstBytes;

  ResponseWriter(Channel channel, boolean hasTls) {
    this.channel = channel;
    this.hasTls = hasTls;
  }

  /**
   * Writes a response without flushing, and returns its size in bytes. It takes the response's
   * records. Call it only after {@link #writeRemainder} has returned true, or two responses would
   * be interleaved.
   */
  int write(Request request, Message response) throws IOException {
    ByteBuf fields = channel.alloc().directBuffer();
    boolean areRecordsHandedOn = false;
    try {
      var out = new WireWriter(fields.writeInt(0));
      request.writeResponse(out, response);
      long recordBytes = 0;
      for (Splice splice : out.splices()) {
        recordBytes += splice.records().sizeBytes();
      }
      int sizeBytes = Math.toIntExact(fields.readableBytes() + recordBytes);
      fields.setInt(0, sizeBytes - Integer.BYTES);
      if (recordBytes == 0) {
        send(fields.retain());
      } else if (recordBytes <= MAX_COPIED_BYTES) {
        sendCopy(out, sizeBytes);
      } else {
        areRecordsHandedOn = true;
        sendSpliced(fields, out.splices());
      }
      return sizeBytes;
    } finally {
      fields.release();
      if (!areRecordsHandedOn) {
        response.releaseRecords();
      }
    }
  }

  private void sendCopy(WireWriter out, int sizeBytes) throws IOException {
    ByteBuf whole = channel.alloc().directBuffer(sizeBytes);
    try {
      out.copyTo(whole);
      send(whole.retain());
    } finally {
      whole.release();
    }
  }

  private void sendSpliced(ByteBuf fields, List<Splice> splices) {
    for (Splice splice : splices) {
      sendPart(
          new BufferedRecords(fields.readRetainedSlice(splice.index() - fields.readerIndex())));
      sendPart(splice.records());
    }
    sendPart(new BufferedRecords(fields.retain()));
  }

  private void sendPart(Records part) {
    if (hasTls) {
      unsentParts.add(part);
    } else {
      send(
          part instanceof StreamedRecords file
              ? new RecordsFileRegion(file)
              : ((BufferedRecords) part).buffer());
    }
  }

  /** Writes more of the last response, and returns true if all of it has been written. */
  boolean writeRemainder() throws IOException {
    while (!unsentParts.isEmpty() && channel.isWritable()) {
      ByteBuf chunk = channel.alloc().directBuffer(TLS_CHUNK_BYTES, TLS_CHUNK_BYTES);
      try {
        fill(chunk);
        send(chunk.retain());
      } finally {
        chunk.release();
      }
      channel.flush();
    }
    return unsentParts.isEmpty();
  }

  private void fill(ByteBuf chunk) throws IOException {
    while (chunk.isWritable() && !unsentParts.isEmpty()) {
      Records part = unsentParts.element();
      int countBytes = Math.min(chunk.writableBytes(), part.sizeBytes() - copiedOfFirstBytes);
      part.copyTo(chunk, copiedOfFirstBytes, countBytes);
      copiedOfFirstBytes += countBytes;
      if (copiedOfFirstBytes == part.sizeBytes()) {
        unsentParts.remove().release();
        copiedOfFirstBytes = 0;
      }
    }
  }

  private void send(Object part) {
    channel.write(part, channel.voidPromise());
  }

  void close() {
    unsentParts.forEach(Records::release);
    unsentParts.clear();
  }
}
