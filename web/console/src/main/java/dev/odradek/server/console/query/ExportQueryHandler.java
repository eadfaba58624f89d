package dev.odradek.server.console.query;

import static dev.odradek.metadata.security.AclOperation.READ;
import static dev.odradek.metadata.security.ResourceType.TOPIC;
import static dev.odradek.protocol.ErrorCode.MESSAGE_TOO_LARGE;
import static dev.odradek.protocol.ErrorCode.NONE;
import static dev.odradek.protocol.ErrorCode.OFFSET_NOT_AVAILABLE;
import static dev.odradek.protocol.ErrorCode.UNKNOWN_TOPIC_OR_PARTITION;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.odradek.log.LogView;
import dev.odradek.protocol.record.RecordReader;
import dev.odradek.replica.Partition;
import dev.odradek.server.http.HttpApiException;
import dev.odradek.server.http.HttpPrincipal;
import dev.odradek.server.json.JsonCodec;
import dev.odradek.server.jsonl.Encoding;
import dev.odradek.server.jsonl.RecordLine;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** Turns a part of a partition into lines of a seed file. */
public record ExportQueryHandler(ConsoleAuthorizer authorizer, LocalLeaders leaders)
    implements QueryHandler<ExportQuery, ExportQuery.Lines> {
  private static final int PART_BYTES = 512 << 10;

  private record Header(String name, @Nullable String value, @Nullable Encoding encoding) {}

  /** A null value is written out, so that a tombstone can be seen for what it is. */
  private record Line(
      String topic,
      int partition,
      long timestamp,
      @Nullable String key,
      @Nullable Encoding keyEncoding,
      @JsonInclude @Nullable String value,
      @Nullable Encoding valueEncoding,
      @Nullable List<Header> headers) {}

  /** Bytes as a line has them: as text if they are printable, and otherwise in Base64. */
  private record Content(@Nullable String text, @Nullable Encoding encoding) {
    static Content of(byte @Nullable [] bytes) {
      RecordBytes shown = RecordBytes.of(bytes, Integer.MAX_VALUE);
      return shown == null
          ? new Content(null, null)
          : shown.text() != null
              ? new Content(shown.text(), null)
              : new Content(shown.base64(), Encoding.BASE64);
    }
  }

  @Override
  public ExportQuery.Lines handle(HttpPrincipal principal, ExportQuery query) {
    authorizer.require(principal, READ, TOPIC, query.topic());
    Partition partition = leaders.get(query.topic(), query.partition());
    if (!partition.topicId().toString().equals(query.topicId())) {
      throw new HttpApiException(
          UNKNOWN_TOPIC_OR_PARTITION, "The topic was deleted during the export. Export it again.");
    }
    // A new leader may not yet know all that is committed, and the export would lack records.
    ProtocolDescriptions.throwIfError(
        partition.hasHighWatermarkReachedEpochStart() ? NONE : OFFSET_NOT_AVAILABLE, null);
    try {
      return partition.log().read(view -> read(view, query));
    } catch (IOException e) {
      throw new HttpApiException(
          partition.storageError(e),
          partition.name() + " cannot be read. The broker's log says why.");
    }
  }

  private static ExportQuery.Lines read(LogView view, ExportQuery query) throws IOException {
    long untilOffset = requireNonNullElse(query.untilOffset(), view.lastStableOffset());
    ProtocolDescriptions.throwIfError(
        view.lastStableOffset() < untilOffset ? OFFSET_NOT_AVAILABLE : NONE, null);
    var lines = new ByteArrayOutputStream();
    var nextOffset = new AtomicLong(untilOffset);
    CommittedRecords.scan(
        view,
        query.fromOffset(),
        record -> {
          if (record.offset() >= untilOffset || lines.size() >= PART_BYTES) {
            nextOffset.set(Math.min(record.offset(), untilOffset));
            return false;
          }
          lines.writeBytes(lineOf(record, query));
          lines.write('\n');
          return true;
        });
    return new ExportQuery.Lines(lines.toString(UTF_8), nextOffset.get(), untilOffset);
  }

  private static byte[] lineOf(RecordReader record, ExportQuery query) {
    requireFits(record.sizeBytes(), record, query);
    Content key = Content.of(record.key());
    Content value = Content.of(record.value());
    List<Header> headers = new ArrayList<>();
    record.headers(
        (name, bytes) -> {
          Content content = Content.of(bytes);
          headers.add(new Header(name, content.text, content.encoding));
        });
    byte[] line =
        JsonCodec.write(
            new Line(
                query.topic(),
                query.partition(),
                record.timestamp(),
                key.text,
                key.encoding,
                value.text,
                value.encoding,
                headers.isEmpty() ? null : headers));
    requireFits(line.length, record, query);
    return line;
  }

  private static void requireFits(int sizeBytes, RecordReader record, ExportQuery query) {
    if (sizeBytes > RecordLine.MAX_LINE_BYTES) {
      throw new HttpApiException(
          MESSAGE_TOO_LARGE,
          "The record at offset %d of %s-%d does not fit the 16 MiB of a seed's line. Use a consumer."
              .formatted(record.offset(), query.topic(), query.partition()));
    }
  }
}
