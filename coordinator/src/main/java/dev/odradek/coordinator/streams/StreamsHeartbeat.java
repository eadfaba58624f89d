package dev.odradek.coordinator.streams;

import static dev.odradek.protocol.ErrorCode.INVALID_REQUEST;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import dev.odradek.metadata.admin.ApiException;
import dev.odradek.metadata.admin.TopicSpec;
import dev.odradek.protocol.message.StreamsGroupHeartbeatRequest;
import dev.odradek.protocol.message.StreamsGroupHeartbeatRequest.TaskIds;
import dev.odradek.protocol.message.StreamsGroupHeartbeatRequest.TaskOffset;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A well-formed StreamsGroupHeartbeat request, and the client that sent it. A field of the request
 * is null or -1 if it has not changed since the last heartbeat.
 *
 * @param topology null unless the member joins
 * @param onMissingTopics is told the internal topics that have to be created. It runs under the
 *     shard's lock
 */
public record StreamsHeartbeat(
    StreamsGroupHeartbeatRequest request,
    int version,
    String clientId,
    String host,
    @Nullable StreamsTopology topology,
    Consumer<List<TopicSpec>> onMissingTopics) {
  static final int JOIN_EPOCH = 0;
  static final int LEAVE_EPOCH = -1;

  /** A static member leaves for a restart, and its tasks are kept for its next instance. */
  static final int STATIC_LEAVE_EPOCH = -2;

  private static final int MAX_TAGS = 100;
  private static final int MAX_TAG_CHARACTERS = 1000;

  /** Checks what can be checked without the group, and throws the error for a malformed request. */
  public static StreamsHeartbeat of(
      StreamsGroupHeartbeatRequest request,
      int version,
      String clientId,
      String host,
      Consumer<List<TopicSpec>> onMissingTopics)
      throws ApiException {
    require(
        Stream.of(request.groupId(), request.memberId(), request.instanceId(), request.rackId())
            .noneMatch(id -> id != null && id.isBlank()),
        "The ids of the group, the member, its instance and its rack may not be blank.");
    require(
        request.memberEpoch() >= (request.instanceId() == null ? LEAVE_EPOCH : STATIC_LEAVE_EPOCH),
        "A member's epoch is at least -1, or -2 if it is static.");
    List<List<TaskIds>> lists =
        Stream.of(request.activeTasks(), request.standbyTasks(), request.warmupTasks())
            .filter(Objects::nonNull)
            .toList();
    require(
        lists.isEmpty() || lists.size() == 3, "A heartbeat has all three lists of tasks, or none.");
    StreamsGroupHeartbeatRequest.Topology sent = request.topology();
    if (request.memberEpoch() == JOIN_EPOCH) {
      require(
          sent != null
              && request.rebalanceTimeoutMs() >= 0
              && !lists.isEmpty()
              && lists.stream().allMatch(List::isEmpty),
          "A join needs a topology, a rebalance timeout, and three empty lists of tasks.");
    } else {
      require(sent == null, "Only a join has a topology.");
    }
    long tasks =
        lists.stream().flatMap(List::stream).mapToLong(list -> list.partitions().size()).sum();
    require(
        Math.max(tasks, Math.max(sizeOf(request.taskOffsets()), sizeOf(request.taskEndOffsets())))
            <= TaskLayout.MAX_TASKS,
        "A member reports at most " + TaskLayout.MAX_TASKS + " tasks.");
    List<StreamsGroupHeartbeatRequest.KeyValue> tags =
        requireNonNullElse(request.clientTags(), List.of());
    require(
        tags.size() <= MAX_TAGS
            && tags.stream()
                .allMatch(tag -> tag.key().length() + tag.value().length() <= MAX_TAG_CHARACTERS),
        "A member has at most "
            + MAX_TAGS
            + " client tags, of "
            + MAX_TAG_CHARACTERS
            + " characters each.");
    return new StreamsHeartbeat(
        request,
        version,
        clientId,
        host,
        sent == null ? null : TopologyValidator.validate(sent),
        onMissingTopics);
  }

  private static void require(boolean isValid, String rule) throws ApiException {
    if (!isValid) {
      throw new ApiException(INVALID_REQUEST, rule);
    }
  }

  private static int sizeOf(@Nullable List<TaskOffset> offsets) {
    return offsets == null ? 0 : offsets.size();
  }

  /** Returns the heartbeat that the member would send next, if it had nothing to report. */
  public StreamsHeartbeat next(int memberEpoch) {
    var next =
        new StreamsGroupHeartbeatRequest()
            .groupId(request.groupId())
            .memberId(request.memberId())
            .instanceId(request.instanceId())
            .memberEpoch(memberEpoch)
            .endpointInformationEpoch(request.endpointInformationEpoch());
    return new StreamsHeartbeat(next, version, clientId, host, null, missing -> {});
  }

  public boolean isJoin() {
    return request.memberEpoch() == JOIN_EPOCH;
  }

  /** Returns the copies that the member says it owns, or null if it does not say. */
  @Nullable Set<TaskCopy> owned() {
    return request.activeTasks() == null
        ? null
        : Stream.of(
                copiesIn(request.activeTasks(), true),
                copiesIn(request.standbyTasks(), false),
                copiesIn(request.warmupTasks(), false))
            .flatMap(copies -> copies)
            .collect(toSet());
  }

  private static Stream<TaskCopy> copiesIn(@Nullable List<TaskIds> lists, boolean areActive) {
    return TaskCopy.allIn(
        requireNonNull(lists), areActive, TaskIds::subtopologyId, TaskIds::partitions);
  }

  /** Returns the metadata after this request. Only a join can take away the endpoint. */
  StreamsMemberMetadata updateMetadata(StreamsMemberMetadata current) {
    StreamsGroupHeartbeatRequest.Endpoint sent = request.userEndpoint();
    StreamsMemberMetadata.UserEndpoint kept = isJoin() ? null : current.endpoint();
    Map<String, String> tags = current.tags();
    if (request.clientTags() != null) {
      tags = new TreeMap<>();
      for (StreamsGroupHeartbeatRequest.KeyValue tag : request.clientTags()) {
        tags.put(tag.key(), tag.value());
      }
    }
    return new StreamsMemberMetadata(
        request.instanceId() == null ? current.instanceId() : request.instanceId(),
        request.rackId() == null ? current.rackId() : request.rackId(),
        clientId,
        host,
        request.rebalanceTimeoutMs() < 0
            ? current.rebalanceTimeoutMs()
            : request.rebalanceTimeoutMs(),
        topology == null ? current.topologyEpoch() : topology.epoch,
        requireNonNullElse(request.processId(), current.processId()),
        sent == null ? kept : new StreamsMemberMetadata.UserEndpoint(sent.host(), sent.port()),
        tags);
  }

  /**
   * Notes the reported offsets. A state directory may have some of an older topology, which are
   * dropped.
   */
  void updateOffsets(StreamsGroupMember member, StreamsTopology known) {
    member.offsets = offsetsIn(request.taskOffsets(), member.offsets, known);
    member.endOffsets = offsetsIn(request.taskEndOffsets(), member.endOffsets, known);
  }

  private static Map<Task, Long> offsetsIn(
      @Nullable List<TaskOffset> sent, Map<Task, Long> before, StreamsTopology known) {
    if (sent == null) {
      return before;
    }
    Map<Task, Long> offsets = new HashMap<>();
    for (TaskOffset each : sent) {
      Subtopology subtopology = known.find(each.subtopologyId());
      if (subtopology != null) {
        offsets.put(new Task(subtopology.id(), each.partition()), each.offset());
      }
    }
    return offsets;
  }
}
