package dev.odradek.coordinator.streams;

import dev.odradek.coordinator.streams.Subtopology.CopartitionGroup;
import dev.odradek.coordinator.streams.Subtopology.InternalTopic;
import dev.odradek.protocol.message.StreamsGroupHeartbeatRequest;
import dev.odradek.protocol.message.StreamsGroupTopologyValue;
import java.util.Map;
import java.util.TreeMap;

/** Reads a topology from a heartbeat or from its record, and writes that record. */
final class TopologyCodec {
  private TopologyCodec() {}

  static StreamsTopology decode(StreamsGroupHeartbeatRequest.Topology sent) {
    return new StreamsTopology(
        sent.epoch(), sent.subtopologies().stream().map(TopologyCodec::decode).toList());
  }

  private static Subtopology decode(StreamsGroupHeartbeatRequest.Subtopology sent) {
    return new Subtopology(
        sent.subtopologyId(),
        sent.sourceTopics(),
        sent.repartitionSourceTopics().stream().map(TopologyCodec::decode).toList(),
        sent.repartitionSinkTopics(),
        sent.stateChangelogTopics().stream().map(TopologyCodec::decode).toList(),
        sent.copartitionGroups().stream()
            .map(
                group ->
                    new CopartitionGroup(group.sourceTopics(), group.repartitionSourceTopics()))
            .toList());
  }

  private static InternalTopic decode(StreamsGroupHeartbeatRequest.TopicInfo sent) {
    Map<String, String> configs = new TreeMap<>();
    sent.topicConfigs().forEach(each -> configs.put(each.key(), each.value()));
    return new InternalTopic(sent.name(), sent.partitions(), sent.replicationFactor(), configs);
  }

  static StreamsTopology decode(StreamsGroupTopologyValue stored) {
    return new StreamsTopology(
        stored.epoch(), stored.subtopologies().stream().map(TopologyCodec::decode).toList());
  }

  private static Subtopology decode(StreamsGroupTopologyValue.Subtopology stored) {
    return new Subtopology(
        stored.subtopologyId(),
        stored.sourceTopics(),
        stored.repartitionSourceTopics().stream().map(TopologyCodec::decode).toList(),
        stored.repartitionSinkTopics(),
        stored.stateChangelogTopics().stream().map(TopologyCodec::decode).toList(),
        stored.copartitionGroups().stream()
            .map(
                group ->
                    new CopartitionGroup(group.sourceTopics(), group.repartitionSourceTopics()))
            .toList());
  }

  private static InternalTopic decode(StreamsGroupTopologyValue.TopicInfo stored) {
    Map<String, String> configs = new TreeMap<>();
    stored.topicConfigs().forEach(each -> configs.put(each.key(), each.value()));
    return new InternalTopic(
        stored.name(), stored.partitions(), stored.replicationFactor(), configs);
  }

  static StreamsGroupTopologyValue encode(StreamsTopology topology) {
    return new StreamsGroupTopologyValue()
        .epoch(topology.epoch)
        .subtopologies(topology.subtopologies().stream().map(TopologyCodec::encode).toList());
  }

  private static StreamsGroupTopologyValue.Subtopology encode(Subtopology subtopology) {
    return new StreamsGroupTopologyValue.Subtopology()
        .subtopologyId(subtopology.id())
        .sourceTopics(subtopology.sourceTopics())
        .repartitionSourceTopics(
            subtopology.repartitionSources().stream().map(TopologyCodec::encode).toList())
        .repartitionSinkTopics(subtopology.repartitionSinks())
        .stateChangelogTopics(subtopology.changelogs().stream().map(TopologyCodec::encode).toList())
        .copartitionGroups(
            subtopology.copartitionGroups().stream()
                .map(
                    group ->
                        new StreamsGroupTopologyValue.CopartitionGroup()
                            .sourceTopics(group.sourceTopics())
                            .repartitionSourceTopics(group.repartitionSources()))
                .toList());
  }

  private static StreamsGroupTopologyValue.TopicInfo encode(InternalTopic topic) {
    return new StreamsGroupTopologyValue.TopicInfo()
        .name(topic.name())
        .partitions(topic.partitions())
        .replicationFactor(topic.replicationFactor())
        .topicConfigs(
            topic.configs().entrySet().stream()
                .map(
                    each ->
                        new StreamsGroupTopologyValue.TopicConfig()
                            .key(each.getKey())
                            .value(each.getValue()))
                .toList());
  }
}
