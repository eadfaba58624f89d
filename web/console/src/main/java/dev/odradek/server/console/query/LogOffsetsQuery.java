package dev.odradek.server.console.query;

import static dev.odradek.metadata.security.AclOperation.DESCRIBE;
import static dev.odradek.metadata.security.ResourceType.TOPIC;
import static dev.odradek.protocol.ErrorCode.NONE;
import static java.util.Comparator.comparingLong;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import dev.odradek.log.LogView;
import dev.odradek.protocol.TopicPartition;
import dev.odradek.replica.Partition;
import dev.odradek.server.authorizer.Permissions;
import dev.odradek.server.http.HttpPrincipal;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BinaryOperator;

/** Asks a broker for the offsets and sizes of its replicas of some topics. */
public record LogOffsetsQuery(List<String> topics)
    implements BrokerQuery<LogOffsetsQuery.ReplicaLogs> {
  public record ReplicaLogs(List<ReplicaLog> logs) {}

  public record ReplicaLog(
      String topic,
      int partition,
      boolean isLeader,
      long startOffset,
      long highWatermark,
      long endOffset,
      long sizeBytes) {
    public TopicPartition topicPartition() {
      return new TopicPartition(topic, partition);
    }
  }

  @Override
  public ReplicaLogs answer(ConsoleBackend desk, HttpPrincipal principal) {
    Permissions permissions = desk.rightsOf(principal);
    Set<String> visible =
        topics.stream()
            .filter(topic -> permissions.permits(DESCRIBE, TOPIC, topic))
            .collect(toSet());
    return new ReplicaLogs(
        desk.replicas().all().stream()
            .filter(partition -> visible.contains(partition.name().topic()))
            .map(LogOffsetsQuery::describe)
            .toList());
  }

  private static ReplicaLog describe(Partition partition) {
    LogView view = partition.log().view();
    return new ReplicaLog(
        partition.name().topic(),
        partition.name().partition(),
        partition.checkLeader(Partition.ANY_EPOCH) == NONE,
        view.logStartOffset(),
        view.highWatermark(),
        view.logEndOffset(),
        view.sizeBytes());
  }

  /**
   * Asks every broker, and returns each partition's log on its leader. A partition whose leader
   * does not respond is missing.
   */
  public Map<TopicPartition, ReplicaLog> ofLeaders(ConsoleBackend desk, HttpPrincipal principal) {
    return topics.isEmpty()
        ? Map.of()
        : desk.askAll(principal, this).values().stream()
            .flatMap(answer -> answer.logs.stream())
            .filter(ReplicaLog::isLeader)
            .collect(
                toMap(
                    ReplicaLog::topicPartition,
                    log -> log,
                    BinaryOperator.maxBy(comparingLong(ReplicaLog::highWatermark))));
  }
}
