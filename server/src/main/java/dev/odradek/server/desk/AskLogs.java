package dev.odradek.server.desk;

import static dev.odradek.metadata.access.Operation.DESCRIBE;
import static dev.odradek.metadata.access.ResourceType.TOPIC;
import static dev.odradek.protocol.ErrorCode.NONE;
import static java.util.Comparator.comparingLong;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import dev.odradek.log.LogView;
import dev.odradek.protocol.TopicPartition;
import dev.odradek.replica.Partition;
import dev.odradek.server.access.Rights;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BinaryOperator;

/** The bounds of a broker's replicas of some topics. */
public record AskLogs(List<String> topics) implements Question<AskLogs.Logs> {
  public record Logs(List<Log> logs) {}

  public record Log(
      String topic,
      int partition,
      boolean isLeader,
      long startOffset,
      long highWatermark,
      long endOffset,
      long sizeBytes) {
    public TopicPartition name() {
      return new TopicPartition(topic, partition);
    }
  }

  @Override
  public Logs answer(Desk desk, Guest guest) {
    Rights rights = desk.rightsOf(guest);
    Set<String> visible =
        topics.stream().filter(topic -> rights.include(DESCRIBE, TOPIC, topic)).collect(toSet());
    return new Logs(
        desk.replicas().all().stream()
            .filter(partition -> visible.contains(partition.name().topic()))
            .map(AskLogs::describe)
            .toList());
  }

  private static Log describe(Partition partition) {
    LogView view = partition.log().view();
    return new Log(
        partition.name().topic(),
        partition.name().partition(),
        partition.checkLeader(Partition.ANY_EPOCH) == NONE,
        view.startOffset(),
        view.highWatermark(),
        view.endOffset(),
        view.sizeBytes());
  }

  /** Those of the leaders that answer. */
  public Map<TopicPartition, Log> ofLeaders(Desk desk, Guest guest) {
    return topics.isEmpty()
        ? Map.of()
        : desk.askAll(guest, this).values().stream()
            .flatMap(answer -> answer.logs.stream())
            .filter(Log::isLeader)
            .collect(
                toMap(
                    Log::name,
                    log -> log,
                    BinaryOperator.maxBy(comparingLong(Log::highWatermark))));
  }
}
