package dev.odradek.server.console.view;

import static dev.odradek.metadata.security.AclOperation.WRITE;
import static dev.odradek.metadata.security.ResourceType.TOPIC;
import static dev.odradek.platform.Sanitizer.quote;
import static dev.odradek.protocol.ErrorCode.INVALID_REQUEST;

import dev.odradek.metadata.cluster.Topic;
import dev.odradek.metadata.config.TopicConfig;
import dev.odradek.platform.Clock;
import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.record.BatchView;
import dev.odradek.protocol.record.ValidationResult;
import dev.odradek.server.console.query.PartitionOffset;
import dev.odradek.server.console.query.ProduceCommand;
import dev.odradek.server.console.query.ProtocolDescriptions;
import dev.odradek.server.console.query.QueryClient;
import dev.odradek.server.http.HttpApiException;
import dev.odradek.server.http.HttpPrincipal;
import dev.odradek.server.json.SchemaName;
import dev.odradek.server.jsonl.Encoding;
import dev.odradek.server.jsonl.Partitioner;
import dev.odradek.server.jsonl.RecordBatcher;
import dev.odradek.server.jsonl.RecordCheck;
import dev.odradek.server.jsonl.RecordLine;
import dev.odradek.server.jsonl.RecordLineParser;
import io.netty.buffer.ByteBufUtil;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * Produces the records of one request, through the leaders of their partitions. It checks all of
 * them first, and then writes one batch at a time, so that a failure can say what was written.
 */
public record RecordWriter(
    QueryClient queries,
    TopicView topics,
    TopicConfig topicDefaults,
    Clock clock,
    HttpPrincipal principal) {

  @SchemaName("NewHeader")
  public record NewHeader(String name, @Nullable String value, @Nullable Encoding encoding) {}

  /** Describes a record for OpenAPI. {@link RecordLineParser} is what reads one. */
  public record NewRecord(
      String topic,
      @Nullable Integer partition,
      @Nullable Object key,
      @Nullable Object value,
      List<NewHeader> headers,
      @Nullable Long timestamp,
      @Nullable Encoding encoding,
      @Nullable Encoding keyEncoding,
      @Nullable Encoding valueEncoding) {}

  /** {@code partition} and {@code offset} are there if exactly one record was written. */
  @SchemaName("Written")
  public record Written(
      @Nullable Integer partition,
      @Nullable Long offset,
      int records,
      List<WrittenPartition> partitions) {}

  /** How many records a partition has got, and the offset of the first. */
  @SchemaName("WrittenPartition")
  public record WrittenPartition(int partition, long offset, int records) {}

  public Written write(String topicName, byte[] body) {
    Topic topic = topics.find(topicName);
    topics.authorizer().require(principal, WRITE, TOPIC, topicName);
    SortedMap<Integer, List<BatchView>> batches = checkedBatches(topic, body);
    batches.keySet().forEach(index -> leaderOf(topic, index));
    int total =
        batches.values().stream().flatMap(List::stream).mapToInt(BatchView::recordCount).sum();
    List<WrittenPartition> written = new ArrayList<>();
    batches.forEach((index, each) -> written.add(write(topic, index, each, written, total)));
    return total == 1
        ? new Written(written.get(0).partition, written.get(0).offset, total, written)
        : new Written(null, null, total, written);
  }

  private SortedMap<Integer, List<BatchView>> checkedBatches(Topic topic, byte[] body) {
    long nowMs = clock.wallMs();
    int partitions = topic.partitions().size();
    var partitioner =
        new Partitioner(topic.name(), partitions, ThreadLocalRandom.current().nextInt(partitions));
    var check = new RecordCheck(topicDefaults.overriddenBy(topic.configs()));
    SortedMap<Integer, List<BatchView>> batches = new TreeMap<>();
    var batcher =
        new RecordBatcher<Integer>(
            nowMs,
            (index, batch) ->
                batches.computeIfAbsent(index, first -> new ArrayList<>()).add(batch));
    var number = new AtomicInteger(1);
    try {
      new RecordLineParser()
          .parse(
              body,
              line -> {
                requireAcceptable(line, topic, check, nowMs);
                batcher.add(partitioner.partitionOf(line), line, check.batchBytes());
                number.incrementAndGet();
              });
    } catch (HttpApiException | IllegalArgumentException e) {
      throw new HttpApiException(
          e instanceof HttpApiException coded ? coded.error() : INVALID_REQUEST,
          "Record %d is bad, so nothing was written. %s".formatted(number.get(), e.getMessage()));
    }
    batcher.flush();
    return batches;
  }

  private static void requireAcceptable(
      RecordLine line, Topic topic, RecordCheck check, long nowMs) {
    if (line.topic() != null && !line.topic().equals(topic.name())) {
      throw HttpApiException.invalid(
          "It names the topic %s, and the path another. Leave the field topic out."
              .formatted(quote(line.topic())));
    }
    TopicView.partitionsOf(topic, line.partition());
    ValidationResult.Rejected rejected = check.rejectionOf(line, nowMs);
    if (rejected != null) {
      ProtocolDescriptions.throwIfError(rejected.error(), rejected.message());
    }
  }

  private static int leaderOf(Topic topic, int partition) {
    return TopicView.leaderOf(topic, topic.partitions().get(partition));
  }

  private WrittenPartition write(
      Topic topic,
      int partition,
      List<BatchView> batches,
      List<WrittenPartition> earlier,
      int total) {
    long firstOffset = -1;
    int records = 0;
    for (BatchView batch : batches) {
      String bytes = Base64.getEncoder().encodeToString(ByteBufUtil.getBytes(batch.buffer()));
      try {
        PartitionOffset stored =
            queries.send(
                leaderOf(topic, partition),
                principal,
                new ProduceCommand(topic.name(), partition, bytes));
        firstOffset = records == 0 ? stored.offset() : firstOffset;
        records += batch.recordCount();
      } catch (HttpApiException e) {
        int done = records + earlier.stream().mapToInt(WrittenPartition::records).sum();
        throw total == 1
            ? e
            : new HttpApiException(
                e.error(),
                "%s Of the %d records, %d were written: all for the partitions below %d, and the first %d for that one.%s The rest were not."
                    .formatted(
                        e.getMessage(),
                        total,
                        done,
                        partition,
                        records,
                        comesBeforeAppend(e.error())
                            ? ""
                            : " Its next %d may have been.".formatted(batch.recordCount())));
      }
    }
    return new WrittenPartition(partition, firstOffset, records);
  }

  private static boolean comesBeforeAppend(ErrorCode error) {
    return switch (error) {
      case NOT_ENOUGH_REPLICAS,
          TOPIC_AUTHORIZATION_FAILED,
          INVALID_TOPIC_EXCEPTION,
          MESSAGE_TOO_LARGE,
          INVALID_RECORD,
          INVALID_TIMESTAMP ->
          true;
      default -> false;
    };
  }
}
