package dev.odradek.coordinator.streams;

import static java.util.stream.Collectors.toSet;

import dev.odradek.coordinator.streams.Subtopology.InternalTopic;
import dev.odradek.protocol.TopicPartition;
import dev.odradek.protocol.message.ListGroupsResponse.ListedGroup;
import dev.odradek.protocol.message.StreamsGroupDescribeResponse;
import dev.odradek.protocol.message.StreamsGroupDescribeResponse.Assignment;
import dev.odradek.protocol.message.StreamsGroupDescribeResponse.DescribedGroup;
import dev.odradek.protocol.message.StreamsGroupDescribeResponse.Endpoint;
import dev.odradek.protocol.message.StreamsGroupDescribeResponse.KeyValue;
import dev.odradek.protocol.message.StreamsGroupDescribeResponse.Member;
import dev.odradek.protocol.message.StreamsGroupDescribeResponse.TaskIds;
import dev.odradek.protocol.message.StreamsGroupDescribeResponse.TaskOffset;
import dev.odradek.protocol.message.StreamsGroupDescribeResponse.TopicInfo;
import dev.odradek.protocol.message.StreamsGroupDescribeResponse.Topology;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiFunction;

/**
 * Builds a streams group's entries in ListGroups and StreamsGroupDescribe. The group's state
 * follows from its records alone, so it is the same right after a load.
 */
public record StreamsGroupDescriber(StreamsGroupStore store, StreamsTargetBuilder targetBuilder) {

  private String state() {
    if (!store.hasMembers()) {
      return "Empty";
    }
    if (!store.isReady()) {
      return "NotReady";
    }
    if (store.isTargetAssignmentStale()) {
      return "Assigning";
    }
    return store.members().stream()
            .allMatch(member -> member.assignment.isStableAt(store.assignmentEpoch()))
        ? "Stable"
        : "Reconciling";
  }

  public ListedGroup asListedGroup() {
    return new ListedGroup()
        .groupId(store.groupId)
        .protocolType("streams")
        .groupState(state())
        .groupType("streams");
  }

  /** Returns, by member id, the partitions that the member's active tasks consume. */
  public Map<String, Set<TopicPartition>> activePartitions() {
    TaskLayout layout = targetBuilder.layout();
    Map<String, Set<TopicPartition>> byMember = new LinkedHashMap<>();
    for (StreamsGroupMember member : store.members()) {
      byMember.put(
          member.id,
          member
              .assignment
              .all()
              .filter(TaskCopy::isActive)
              .flatMap(copy -> layout.partitionsOf(copy.task(), store.topology()))
              .collect(toSet()));
    }
    return byMember;
  }

  public DescribedGroup describe() {
    TaskLayout layout = targetBuilder.layout();
    return new DescribedGroup()
        .groupId(store.groupId)
        .groupState(state())
        .groupEpoch(store.groupEpoch())
        .assignmentEpoch(store.assignmentEpoch())
        .assignorName(StickyTaskAssignor.NAME)
        .topology(
            new Topology()
                .epoch(store.topology().epoch)
                .subtopologies(
                    store.topology().subtopologies().stream()
                        .map(each -> describe(each, layout))
                        .toList()))
        .members(store.members().stream().map(StreamsGroupDescriber::describe).toList());
  }

  private static StreamsGroupDescribeResponse.Subtopology describe(
      Subtopology subtopology, TaskLayout layout) {
    return new StreamsGroupDescribeResponse.Subtopology()
        .subtopologyId(subtopology.id())
        .sourceTopics(subtopology.sourceTopics().stream().sorted().toList())
        .repartitionSinkTopics(subtopology.repartitionSinks().stream().sorted().toList())
        .repartitionSourceTopics(describe(subtopology.repartitionSources(), layout))
        .stateChangelogTopics(describe(subtopology.changelogs(), layout));
  }

  private static List<TopicInfo> describe(List<InternalTopic> topics, TaskLayout layout) {
    return topics.stream()
        .sorted(Comparator.comparing(InternalTopic::name))
        .map(
            topic ->
                new TopicInfo()
                    .name(topic.name())
                    .partitions(
                        layout.partitionCounts().getOrDefault(topic.name(), topic.partitions()))
                    .replicationFactor(topic.replicationFactor())
                    .topicConfigs(keyValues(topic.configs())))
        .toList();
  }

  private static Member describe(StreamsGroupMember member) {
    StreamsMemberMetadata metadata = member.metadata;
    StreamsMemberMetadata.UserEndpoint endpoint = metadata.endpoint();
    return new Member()
        .memberId(member.id)
        .memberEpoch(member.assignment.epoch())
        .instanceId(metadata.instanceId())
        .rackId(metadata.rackId())
        .clientId(metadata.clientId())
        .clientHost(metadata.host())
        .topologyEpoch(metadata.topologyEpoch())
        .processId(metadata.processId())
        .userEndpoint(
            endpoint == null ? null : new Endpoint().host(endpoint.host()).port(endpoint.port()))
        .clientTags(keyValues(metadata.tags()))
        .taskOffsets(taskOffsets(member.offsets))
        .taskEndOffsets(taskOffsets(member.endOffsets))
        .assignment(assignment(member.assignment.assigned().keySet()))
        .targetAssignment(assignment(member.target));
  }

  private static List<KeyValue> keyValues(Map<String, String> texts) {
    return texts.entrySet().stream()
        .map(each -> new KeyValue().key(each.getKey()).value(each.getValue()))
        .toList();
  }

  private static List<TaskOffset> taskOffsets(Map<Task, Long> offsets) {
    return new TreeMap<>(offsets)
        .entrySet().stream()
            .map(
                each ->
                    new TaskOffset()
                        .subtopologyId(each.getKey().subtopologyId())
                        .partition(each.getKey().partition())
                        .offset(each.getValue()))
            .toList();
  }

  private static Assignment assignment(Set<TaskCopy> copies) {
    BiFunction<String, List<Integer>, TaskIds> toIds =
        (id, partitions) -> new TaskIds().subtopologyId(id).partitions(partitions);
    return new Assignment()
        .activeTasks(TaskCopy.bySubtopology(copies, true, toIds))
        .standbyTasks(TaskCopy.bySubtopology(copies, false, toIds));
  }
}
