package dev.odradek.coordinator.streams;

import dev.odradek.protocol.message.StreamsGroupHeartbeatResponse;
import dev.odradek.protocol.message.StreamsGroupHeartbeatResponse.EndpointToPartitions;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Tells members which endpoint has which partitions, so that they can route interactive queries. A
 * member repeats the epoch of the last list that it got, and is sent a new list if that is not the
 * current epoch.
 */
final class EndpointPartitions {
  private static final int ENTRY_BYTES = 120;
  private static final int PARTITION_BYTES = 24;

  private int epoch;

  /** The list for this epoch, which is built once for all members. */
  private @Nullable List<EndpointToPartitions> current;

  private long sizeBytes;

  void onChange() {
    epoch++;
    current = null;
    sizeBytes = 0;
  }

  long sizeBytes() {
    return sizeBytes;
  }

  void addTo(
      StreamsGroupHeartbeatResponse response,
      StreamsGroupMember member,
      int memberEndpointEpoch,
      StreamsGroupStore store,
      TaskLayout layout) {
    // The epoch is not stored, so the one that a member got from an earlier coordinator must not
    // pass for the current one.
    if (!member.isHeardFrom && memberEndpointEpoch >= epoch) {
      epoch = memberEndpointEpoch + 1;
    }
    member.isHeardFrom = true;
    response.endpointInformationEpoch(epoch);
    if (memberEndpointEpoch != epoch) {
      if (current == null) {
        current = build(store, layout);
      }
      response.partitionsByUserEndpoint(current);
    }
  }

  private List<EndpointToPartitions> build(StreamsGroupStore store, TaskLayout layout) {
    List<EndpointToPartitions> all = new ArrayList<>();
    for (StreamsGroupMember member : store.members()) {
      StreamsMemberMetadata.UserEndpoint endpoint = member.metadata.endpoint();
      if (endpoint != null) {
        sizeBytes += ENTRY_BYTES;
        all.add(
            new EndpointToPartitions()
                .userEndpoint(
                    new StreamsGroupHeartbeatResponse.Endpoint()
                        .host(endpoint.host())
                        .port(endpoint.port()))
                .activePartitions(partitionsOf(member, true, store.topology(), layout))
                .standbyPartitions(partitionsOf(member, false, store.topology(), layout)));
      }
    }
    return all;
  }

  private List<StreamsGroupHeartbeatResponse.TopicPartition> partitionsOf(
      StreamsGroupMember member, boolean areActive, StreamsTopology topology, TaskLayout layout) {
    Map<String, Set<Integer>> byTopic = new TreeMap<>();
    member.assignment.assigned().keySet().stream()
        .filter(copy -> copy.isActive() == areActive)
        .flatMap(copy -> layout.partitionsOf(copy.task(), topology))
        .forEach(
            each ->
                byTopic
                    .computeIfAbsent(each.topic(), topic -> new TreeSet<>())
                    .add(each.partition()));
    sizeBytes +=
        byTopic.values().stream()
            .mapToLong(indexes -> ENTRY_BYTES + (long) PARTITION_BYTES * indexes.size())
            .sum();
    return byTopic.entrySet().stream()
        .map(
            each ->
                new StreamsGroupHeartbeatResponse.TopicPartition()
                    .topic(each.getKey())
                    .partitions(List.copyOf(each.getValue())))
        .toList();
  }
}
