package dev.odradek.server.console.view;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.odradek.metadata.cluster.PartitionRegistration;
import dev.odradek.metadata.cluster.Topic;
import dev.odradek.platform.Clock;
import dev.odradek.protocol.compression.Compression;
import dev.odradek.protocol.record.BatchBuilder;
import dev.odradek.protocol.record.BatchView;
import dev.odradek.server.console.query.PartitionOffset;
import dev.odradek.server.console.query.ProduceCommand;
import dev.odradek.server.console.query.QueryClient;
import dev.odradek.server.http.HttpApiException;
import dev.odradek.server.http.HttpPrincipal;
import dev.odradek.server.json.SchemaName;
import dev.odradek.server.jsonl.Partitioner;
import dev.odradek.server.jsonl.RecordLine;
import io.netty.buffer.ByteBufUtil;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/** Produces one record, through the leader of its partition. */
public record RecordWriter(
    QueryClient queries, TopicView topics, Clock clock, HttpPrincipal principal) {
  public enum Encoding {
    TEXT,
    BASE64,
    HEX
  }

  @SchemaName("NewHeader")
  public record NewHeader(String name, @Nullable String value) {}

  /**
   * {@code encoding} applies to the key, the value and the headers' values. Without a partition,
   * the key chooses one as in the Java producer.
   */
  public record NewRecord(
      String topic,
      @Nullable Integer partition,
      @Nullable String key,
      @Nullable String value,
      List<NewHeader> headers,
      @Nullable Encoding encoding) {
    private byte @Nullable [] decode(@Nullable String text, String what) {
      try {
        return text == null
            ? null
            : switch (requireNonNullElse(encoding, Encoding.TEXT)) {
              case TEXT -> text.getBytes(UTF_8);
              case BASE64 -> Base64.getDecoder().decode(text.replaceAll("\\s", ""));
              case HEX -> HexFormat.of().parseHex(text.replaceAll("\\s", ""));
            };
      } catch (IllegalArgumentException e) {
        throw HttpApiException.invalid(
            "The %s is not %s. Mend it, or choose another encoding."
                .formatted(what, encoding == Encoding.HEX ? "hex" : "Base64"));
      }
    }
  }

  public PartitionOffset write(NewRecord input) {
    Topic topic = topics.find(input.topic);
    byte[] key = input.decode(input.key, "key");
    List<PartitionRegistration> candidates = TopicView.partitionsOf(topic, input.partition);
    int choice =
        new Partitioner(
                topic.name(),
                candidates.size(),
                ThreadLocalRandom.current().nextInt(candidates.size()))
            .partitionOf(new RecordLine(null, null, null, key, null, List.of()));
    PartitionRegistration partition =
        candidates.get((choice & Integer.MAX_VALUE) % candidates.size());
    List<BatchBuilder.Header> headers = new ArrayList<>();
    for (NewHeader header : input.headers) {
      byte[] value = input.decode(header.value, "value of a header");
      headers.add(
          new BatchBuilder.Header(header.name, value == null ? null : ByteBuffer.wrap(value)));
    }
    BatchView batch =
        new BatchBuilder(Compression.NONE)
            .add(clock.wallMs(), key, input.decode(input.value, "value"), headers)
            .build();
    return queries.send(
        TopicView.leaderOf(topic, partition),
        principal,
        new ProduceCommand(
            input.topic,
            partition.index(),
            Base64.getEncoder().encodeToString(ByteBufUtil.getBytes(batch.buffer()))));
  }
}
