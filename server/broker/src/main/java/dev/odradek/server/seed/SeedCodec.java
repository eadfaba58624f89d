package dev.odradek.server.seed;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.odradek.protocol.record.BatchBuilder;
import dev.odradek.server.jsonl.RecordLine;
import dev.odradek.server.seed.SeedFiles.Seed;
import io.netty.buffer.ByteBuf;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The form of a seed in the {@link SeedSpool}. It is never kept beyond the process. */
final class SeedCodec {
  private static final int ABSENT = -1;
  private static final long ABSENT_TIMESTAMP = Long.MIN_VALUE;

  /** The names of files and topics, for which the spool holds only an index. */
  private final List<String> names = new ArrayList<>();

  private final Map<String, Integer> indexByName = new HashMap<>();

  /** Writes the seed, and returns the index at which the record follows its place in the files. */
  int write(Seed seed, ByteBuf out) {
    out.writeInt(indexOf(seed.file())).writeLong(seed.lineNumber()).writeInt(indexOf(seed.topic()));
    int recordAt = out.writerIndex();
    RecordLine line = seed.line();
    out.writeInt(requireNonNullElse(line.partition(), ABSENT))
        .writeLong(requireNonNullElse(line.timestamp(), ABSENT_TIMESTAMP));
    writeBytes(wrap(line.key()), out);
    writeBytes(wrap(line.value()), out);
    out.writeInt(line.headers().size());
    for (BatchBuilder.Header header : line.headers()) {
      writeBytes(UTF_8.encode(header.name()), out);
      writeBytes(header.value(), out);
    }
    return recordAt;
  }

  private int indexOf(String name) {
    return indexByName.computeIfAbsent(
        name,
        added -> {
          names.add(added);
          return names.size() - 1;
        });
  }

  Seed read(ByteBuf in) {
    String file = names.get(in.readInt());
    long lineNumber = in.readLong();
    String topic = names.get(in.readInt());
    int partition = in.readInt();
    long timestamp = in.readLong();
    byte[] key = readBytes(in);
    byte[] value = readBytes(in);
    List<BatchBuilder.Header> headers = new ArrayList<>();
    for (int left = in.readInt(); left > 0; left--) {
      String name = new String(requireNonNull(readBytes(in)), UTF_8);
      headers.add(new BatchBuilder.Header(name, wrap(readBytes(in))));
    }
    return new Seed(
        file,
        lineNumber,
        topic,
        new RecordLine(
            topic,
            partition == ABSENT ? null : partition,
            timestamp == ABSENT_TIMESTAMP ? null : timestamp,
            key,
            value,
            headers));
  }

  private static @Nullable ByteBuffer wrap(byte @Nullable [] bytes) {
    return bytes == null ? null : ByteBuffer.wrap(bytes);
  }

  private static void writeBytes(@Nullable ByteBuffer bytes, ByteBuf out) {
    if (bytes == null) {
      out.writeInt(ABSENT);
    } else {
      out.writeInt(bytes.remaining()).writeBytes(bytes.duplicate());
    }
  }

  private static byte @Nullable [] readBytes(ByteBuf in) {
    int length = in.readInt();
    if (length == ABSENT) {
      return null;
    }
    byte[] bytes = new byte[length];
    in.readBytes(bytes);
    return bytes;
  }
}
