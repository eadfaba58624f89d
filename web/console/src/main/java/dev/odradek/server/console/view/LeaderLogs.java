package dev.odradek.server.console.view;

import static java.util.Comparator.comparingLong;
import static java.util.stream.Collectors.toMap;

import dev.odradek.protocol.TopicPartition;
import dev.odradek.server.console.query.LogOffsetsQuery;
import dev.odradek.server.console.query.LogOffsetsQuery.ReplicaLog;
import dev.odradek.server.console.query.QueryClient;
import dev.odradek.server.http.HttpPrincipal;
import java.util.List;
import java.util.Map;
import java.util.function.BinaryOperator;

/** Collects the offsets and sizes of partitions from their leaders. */
final class LeaderLogs {
  private LeaderLogs() {}

  /**
   * Returns each partition's log on its leader. A partition whose leader does not respond is
   * missing. If two brokers claim to lead one during a change of leader, the higher high watermark
   * counts.
   */
  static Map<TopicPartition, ReplicaLog> of(
      List<String> topics, QueryClient queries, HttpPrincipal principal) {
    return topics.isEmpty()
        ? Map.of()
        : queries.broadcast(principal, new LogOffsetsQuery(topics)).values().stream()
            .flatMap(result -> result.logs().stream())
            .filter(ReplicaLog::isLeader)
            .collect(
                toMap(
                    ReplicaLog::topicPartition,
                    log -> log,
                    BinaryOperator.maxBy(comparingLong(ReplicaLog::highWatermark))));
  }
}
