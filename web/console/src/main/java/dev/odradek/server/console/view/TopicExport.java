package dev.odradek.server.console.view;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.odradek.metadata.cluster.PartitionRegistration;
import dev.odradek.metadata.cluster.Topic;
import dev.odradek.server.console.query.ExportQuery;
import dev.odradek.server.console.query.QueryClient;
import dev.odradek.server.http.BodyParts;
import dev.odradek.server.http.HttpApiException;
import dev.odradek.server.http.HttpPrincipal;
import java.util.ArrayDeque;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/**
 * Streams a topic as a seed file, partition by partition. Each partition ends where its last stable
 * offset was when the export reached it.
 */
public final class TopicExport implements BodyParts {
  public record Selection(String topic, @Nullable Integer partition) {}

  private final QueryClient queries;
  private final TopicView topics;
  private final HttpPrincipal principal;
  private final Topic topic;
  private final Deque<Integer> partitions = new ArrayDeque<>();
  private long nextOffset;
  private @Nullable Long untilOffset;

  /** Throws {@link HttpApiException} if a partition is offline, while a status can still say so. */
  public TopicExport(
      QueryClient queries, TopicView topics, HttpPrincipal principal, Selection selection) {
    this.queries = queries;
    this.topics = topics;
    this.principal = principal;
    topic = topics.find(selection.topic);
    for (PartitionRegistration each : TopicView.partitionsOf(topic, selection.partition)) {
      TopicView.leaderOf(topic, each);
      partitions.add(each.index());
    }
  }

  @Override
  public byte @Nullable [] next() {
    Integer partition = partitions.peek();
    if (partition == null) {
      return null;
    }
    Topic current = topics.find(topic.name());
    ExportQuery.Lines lines =
        queries.send(
            TopicView.leaderOf(current, TopicView.partitionsOf(current, partition).get(0)),
            principal,
            new ExportQuery(
                topic.name(), topic.id().toString(), partition, nextOffset, untilOffset));
    nextOffset = lines.nextOffset();
    untilOffset = lines.untilOffset();
    if (nextOffset >= lines.untilOffset()) {
      partitions.remove();
      nextOffset = 0;
      untilOffset = null;
    }
    return lines.text().getBytes(UTF_8);
  }
}
