package dev.odradek.coordinator.streams;

import dev.odradek.coordinator.membership.HeapSizes;
import dev.odradek.protocol.message.StreamsGroupMemberMetadataValue;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a member of a streams group has said about itself.
 *
 * @param processId the same for all threads of one instance of the application, which share its
 *     state directory
 * @param endpoint where the instance answers interactive queries
 */
record StreamsMemberMetadata(
    @Nullable String instanceId,
    @Nullable String rackId,
    String clientId,
    String host,
    int rebalanceTimeoutMs,
    int topologyEpoch,
    String processId,
    @Nullable UserEndpoint endpoint,
    Map<String, String> tags) {

  record UserEndpoint(String host, int port) {}

  static final StreamsMemberMetadata BLANK =
      new StreamsMemberMetadata(null, null, "", "", -1, -1, "", null, Map.of());

  static StreamsMemberMetadata of(StreamsGroupMemberMetadataValue stored) {
    StreamsGroupMemberMetadataValue.Endpoint endpoint = stored.userEndpoint();
    Map<String, String> tags = new TreeMap<>();
    stored.clientTags().forEach(tag -> tags.put(tag.key(), tag.value()));
    return new StreamsMemberMetadata(
        stored.instanceId(),
        stored.rackId(),
        stored.clientId(),
        stored.clientHost(),
        stored.rebalanceTimeoutMs(),
        stored.topologyEpoch(),
        stored.processId(),
        endpoint == null ? null : new UserEndpoint(endpoint.host(), endpoint.port()),
        tags);
  }

  StreamsGroupMemberMetadataValue toStored() {
    return new StreamsGroupMemberMetadataValue()
        .instanceId(instanceId)
        .rackId(rackId)
        .clientId(clientId)
        .clientHost(host)
        .rebalanceTimeoutMs(rebalanceTimeoutMs)
        .topologyEpoch(topologyEpoch)
        .processId(processId)
        .userEndpoint(
            endpoint == null
                ? null
                : new StreamsGroupMemberMetadataValue.Endpoint()
                    .host(endpoint.host())
                    .port(endpoint.port()))
        .clientTags(
            tags.entrySet().stream()
                .map(
                    tag ->
                        new StreamsGroupMemberMetadataValue.KeyValue()
                            .key(tag.getKey())
                            .value(tag.getValue()))
                .toList());
  }

  /** Returns true if the assignor would treat a member with either in the same way. */
  boolean isAssignedLike(StreamsMemberMetadata other) {
    return processId.equals(other.processId) && tags.equals(other.tags);
  }

  long sizeBytes() {
    return Stream.of(
                instanceId,
                rackId,
                clientId,
                host,
                processId,
                endpoint == null ? null : endpoint.host())
            .mapToLong(HeapSizes::of)
            .sum()
        + StreamsTopology.sizeOf(tags);
  }
}
