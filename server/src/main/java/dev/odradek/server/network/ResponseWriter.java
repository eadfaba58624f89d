package dev.odradek.server.network;

import dev.odradek.protocol.wire.BufferedRecords;
import dev.odradek.protocol.wire.Message;
import dev.odradek.protocol.wire.StreamedRecords;
import dev.odradek.protocol.wire.WireWriter;
import dev.odradek.protocol.wire.WireWriter.Splice;
import dev.odradek.server.api.Request;
import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import java.io.IOException;
import java.util.List;

/** Puts a response on a channel, with its records going from their files by {@code sendfile}. */
final class ResponseWriter {
  /** Up to this, reading the records in costs less than the system calls to send them apart. */
  private static final int MAX_COPIED_BYTES = 64 * 1024;

  private ResponseWriter() {}

  /** Takes the response's records. It does not flush. */
  static void write(Channel channel, Request request, Message response) throws IOException {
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
        send(channel, fields.retain());
      } else if (recordBytes <= MAX_COPIED_BYTES) {
        sendCopy(channel, out, sizeBytes);
      } else {
        areRecordsHandedOn = true;
        sendSpliced(channel, fields, out.splices());
      }
    } finally {
      fields.release();
      if (!areRecordsHandedOn) {
        response.releaseRecords();
      }
    }
  }

  private static void sendCopy(Channel channel, WireWriter out, int sizeBytes) throws IOException {
    ByteBuf whole = channel.alloc().directBuffer(sizeBytes);
    try {
      out.copyTo(whole);
      send(channel, whole.retain());
    } finally {
      whole.release();
    }
  }

  private static void sendSpliced(Channel channel, ByteBuf fields, List<Splice> splices) {
    for (Splice splice : splices) {
      send(channel, fields.readRetainedSlice(splice.index() - fields.readerIndex()));
      send(
          channel,
          splice.records() instanceof StreamedRecords file
              ? new RecordsRegion(file)
              : ((BufferedRecords) splice.records()).buffer());
    }
    send(channel, fields.retain());
  }

  private static void send(Channel channel, Object part) {
    channel.write(part, channel.voidPromise());
  }
}
