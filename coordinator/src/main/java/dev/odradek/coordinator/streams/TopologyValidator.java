package dev.odradek.coordinator.streams;

import static dev.odradek.platform.Sanitizer.quote;
import static dev.odradek.protocol.ErrorCode.INVALID_REQUEST;
import static dev.odradek.protocol.ErrorCode.STREAMS_INVALID_TOPOLOGY;

import dev.odradek.coordinator.runtime.CoordinatorRecord;
import dev.odradek.coordinator.streams.Subtopology.CopartitionGroup;
import dev.odradek.coordinator.streams.Subtopology.InternalTopic;
import dev.odradek.metadata.admin.ApiException;
import dev.odradek.metadata.cluster.Topic;
import dev.odradek.metadata.cluster.TopicName;
import dev.odradek.protocol.message.StreamsGroupHeartbeatRequest;
import java.util.List;
import java.util.Map;

/** Rejects a topology that could not run whatever topics exist, or that is above the limits. */
final class TopologyValidator {
  private static final int MAX_SUBTOPOLOGIES = 1000;
  private static final int MAX_ID_CHARACTERS = 100;
  private static final int MAX_TOPICS = 10_000;

  /** The topology is one record, which has to fit the default {@code max.message.bytes}. */
  private static final int MAX_RECORD_BYTES = 900 << 10;

  private TopologyValidator() {}

  static StreamsTopology validate(StreamsGroupHeartbeatRequest.Topology sent) throws ApiException {
    checkSize(sent);
    if (sent.subtopologies().stream().anyMatch(each -> !each.sourceTopicRegex().isEmpty())) {
      throw new ApiException(
          INVALID_REQUEST,
          "A streams group cannot read topics by pattern. Name them, or set group.protocol=classic.");
    }
    StreamsTopology topology = TopologyCodec.decode(sent);
    if (topology.subtopologies().size() < sent.subtopologies().size()) {
      throw invalid("Two subtopologies have the same id.");
    }
    for (Subtopology subtopology : topology.subtopologies()) {
      check(subtopology);
    }
    Map<String, Integer> counts = PartitionCounts.propagate(topology, source -> 1);
    for (String topic : topology.inputTopics()) {
      if (!counts.containsKey(topic)) {
        throw invalid(
            "The repartition topic %s has no partition count, and no source topic leads to it."
                .formatted(quote(topic)));
      }
    }
    return topology;
  }

  private static void checkSize(StreamsGroupHeartbeatRequest.Topology sent) throws ApiException {
    long topics = 0;
    for (StreamsGroupHeartbeatRequest.Subtopology each : sent.subtopologies()) {
      topics += each.sourceTopics().size() + each.repartitionSourceTopics().size();
      topics += each.repartitionSinkTopics().size() + each.stateChangelogTopics().size();
    }
    if (sent.subtopologies().size() > MAX_SUBTOPOLOGIES
        || topics > MAX_TOPICS
        || CoordinatorRecord.encode(0, TopologyCodec.encode(TopologyCodec.decode(sent)), 0).length
            > MAX_RECORD_BYTES) {
      throw invalid(
          "A topology has at most %d subtopologies, %d topics and %d KiB. Split the application."
              .formatted(MAX_SUBTOPOLOGIES, MAX_TOPICS, MAX_RECORD_BYTES >> 10));
    }
  }

  private static void check(Subtopology subtopology) throws ApiException {
    String id = quote(subtopology.id());
    if (subtopology.id().length() > MAX_ID_CHARACTERS) {
      throw invalid(
          "The subtopology id %s is longer than %d characters.".formatted(id, MAX_ID_CHARACTERS));
    }
    if (subtopology.inputTopics().findAny().isEmpty()) {
      throw invalid("Subtopology %s reads no topic.".formatted(id));
    }
    for (String topic : subtopology.allTopics().toList()) {
      if (!TopicName.isLegal(topic)
          || Topic.isInternal(topic)
          || topic.equals(Topic.CLUSTER_METADATA)) {
        throw invalid(
            "The topic name %s is illegal, or is that of one of Kafka's own topics."
                .formatted(quote(topic)));
      }
    }
    for (InternalTopic topic : subtopology.changelogs()) {
      if (topic.partitions() != 0) {
        throw invalid(
            "The changelog topic %s has a partition count. It gets that of its subtopology."
                .formatted(quote(topic.name())));
      }
    }
    for (InternalTopic topic : subtopology.repartitionSources()) {
      if (topic.partitions() < 0) {
        throw invalid(
            "The repartition topic %s has a negative partition count."
                .formatted(quote(topic.name())));
      }
    }
    for (CopartitionGroup group : subtopology.copartitionGroups()) {
      if (!areIndexes(group.sourceTopics(), subtopology.sourceTopics())
          || !areIndexes(group.repartitionSources(), subtopology.repartitionSources())) {
        throw invalid(
            "A copartition group of subtopology %s names a topic that it does not read."
                .formatted(id));
      }
    }
  }

  private static boolean areIndexes(List<Short> indexes, List<?> list) {
    return indexes.stream().allMatch(index -> index >= 0 && index < list.size());
  }

  private static ApiException invalid(String message) {
    return new ApiException(STREAMS_INVALID_TOPOLOGY, message);
  }
}
