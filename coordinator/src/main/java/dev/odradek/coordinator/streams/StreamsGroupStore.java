package dev.odradek.coordinator.streams;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.odradek.coordinator.assign.CurrentAssignment;
import dev.odradek.coordinator.membership.GroupOperation;
import dev.odradek.coordinator.membership.Rebalance;
import dev.odradek.coordinator.record.StreamsGroupRecord;
import dev.odradek.protocol.message.StreamsGroupCurrentMemberAssignmentValue;
import dev.odradek.protocol.message.StreamsGroupMemberMetadataValue;
import dev.odradek.protocol.message.StreamsGroupMetadataValue;
import dev.odradek.protocol.message.StreamsGroupTargetAssignmentMemberValue;
import dev.odradek.protocol.message.StreamsGroupTargetAssignmentMetadataValue;
import dev.odradek.protocol.message.StreamsGroupTopologyValue;
import dev.odradek.protocol.wire.Message;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The stored state of a streams group: its topology, its epochs and its members. The {@code append}
 * methods only add records to an operation, and the state changes when the shard passes those to
 * {@link #apply}.
 */
public final class StreamsGroupStore {
  /** A member joins with epoch 0, so a group's epochs start above that. */
  private static final int FIRST_EPOCH = 1;

  private static final int NOT_VALIDATED = -1;

  final String groupId;
  final TaskReconciler reconciler = new TaskReconciler();
  final EndpointPartitions endpoints = new EndpointPartitions();
  private final Map<String, StreamsGroupMember> members = new LinkedHashMap<>();
  private final Map<String, StreamsGroupMember> byInstanceId = new HashMap<>();
  private @Nullable StreamsGroupMetadataValue group;
  private @Nullable StreamsGroupTargetAssignmentMetadataValue targets;
  private @Nullable StreamsTopology topology;
  private long memberBytes;

  /** The member that has asked the whole application to stop. As in Kafka, it is not stored. */
  @Nullable String shutdownRequester;

  public StreamsGroupStore(String groupId) {
    this.groupId = groupId;
  }

  /** Applies a record. After compaction a member's records can come in any order. */
  public void apply(StreamsGroupRecord record) {
    Message state = record.state();
    switch (record.type()) {
      case GROUP_EPOCH -> group = (StreamsGroupMetadataValue) state;
      case ASSIGNMENT_EPOCH -> targets = (StreamsGroupTargetAssignmentMetadataValue) state;
      case TOPOLOGY ->
          topology =
              state instanceof StreamsGroupTopologyValue stored
                  ? TopologyCodec.decode(stored)
                  : null;
      case MEMBER -> updateMember(record.memberId(), member -> setMetadata(member, state));
      case MEMBER_ASSIGNMENT ->
          updateMember(record.memberId(), member -> setAssignment(member, state));
      case MEMBER_TARGET ->
          updateMember(
              record.memberId(),
              member ->
                  member.target =
                      state instanceof StreamsGroupTargetAssignmentMemberValue stored
                          ? TaskCodec.decodeTarget(stored)
                          : Set.of());
    }
  }

  /**
   * Changes a member and the group's size with it, and removes a member that has no record left.
   */
  void updateMember(String memberId, Consumer<StreamsGroupMember> update) {
    memberBytes -= members.containsKey(memberId) ? member(memberId).sizeBytes() : 0;
    StreamsGroupMember member = members.computeIfAbsent(memberId, StreamsGroupMember::new);
    update.accept(member);
    if (member.metadata.equals(StreamsMemberMetadata.BLANK)
        && member.assignment.equals(StreamsGroupMember.NO_ASSIGNMENT)
        && member.target.isEmpty()) {
      members.remove(memberId);
    } else {
      memberBytes += member.sizeBytes();
    }
  }

  private void setMetadata(StreamsGroupMember member, @Nullable Message state) {
    StreamsMemberMetadata metadata =
        state instanceof StreamsGroupMemberMetadataValue stored
            ? StreamsMemberMetadata.of(stored)
            : StreamsMemberMetadata.BLANK;
    byInstanceId.remove(member.metadata.instanceId(), member);
    if (metadata.instanceId() != null) {
      byInstanceId.put(metadata.instanceId(), member);
    }
    if (!Objects.equals(metadata.endpoint(), member.metadata.endpoint())) {
      endpoints.onChange();
    }
    member.metadata = metadata;
  }

  private void setAssignment(StreamsGroupMember member, @Nullable Message state) {
    CurrentAssignment<TaskCopy> assignment =
        state instanceof StreamsGroupCurrentMemberAssignmentValue stored
            ? TaskCodec.decode(stored)
            : StreamsGroupMember.NO_ASSIGNMENT;
    if (member.metadata.endpoint() != null
        && !assignment.assigned().keySet().equals(member.assignment.assigned().keySet())) {
      endpoints.onChange();
    }
    reconciler.onAssignmentChange(member, assignment);
    member.assignment = assignment;
  }

  public boolean exists() {
    return group != null;
  }

  public boolean isBlank() {
    return group == null && targets == null && topology == null && members.isEmpty();
  }

  public boolean hasMembers() {
    return !members.isEmpty();
  }

  public long sizeBytes() {
    return memberBytes + endpoints.sizeBytes();
  }

  boolean hasTopology() {
    return topology != null;
  }

  public StreamsTopology topology() {
    return requireNonNullElse(topology, StreamsTopology.EMPTY);
  }

  int groupEpoch() {
    return group == null ? FIRST_EPOCH : group.epoch();
  }

  /** Returns the hash of the partition counts and configs for which the group epoch was bumped. */
  long metadataHash() {
    return group == null ? 0 : group.metadataHash();
  }

  /** Returns true if the topics fitted the topology when a heartbeat last looked. */
  boolean isReady() {
    return group != null && group.validatedTopologyEpoch() != NOT_VALIDATED;
  }

  int assignmentEpoch() {
    return targets == null ? FIRST_EPOCH : targets.assignmentEpoch();
  }

  public long assignmentTimestampMs() {
    return targets == null ? 0 : targets.assignmentTimestamp();
  }

  boolean isTargetAssignmentStale() {
    return assignmentEpoch() < groupEpoch();
  }

  Collection<StreamsGroupMember> members() {
    return members.values();
  }

  StreamsGroupMember member(String memberId) {
    return requireNonNull(members.get(memberId));
  }

  @Nullable StreamsGroupMember find(String memberId) {
    return members.get(memberId);
  }

  @Nullable StreamsGroupMember findStatic(@Nullable String instanceId) {
    return byInstanceId.get(instanceId);
  }

  void removeMembers(List<StreamsGroupMember> leaving, String action, GroupOperation operation) {
    if (leaving.isEmpty()) {
      return;
    }
    appendNextEpoch(Rebalance.describeMember(leaving.get(0).id) + " " + action, operation);
    leaving.forEach(member -> appendTombstones(member, operation));
    if (leaving.size() == members.size()) {
      // This record's timestamp starts the retention of the empty group's offsets.
      appendAssignmentEpoch(groupEpoch() + 1, operation);
    }
  }

  public void appendTombstones(GroupOperation operation) {
    members().forEach(member -> appendTombstones(member, operation));
    Stream.of(
            StreamsGroupRecord.Type.ASSIGNMENT_EPOCH,
            StreamsGroupRecord.Type.TOPOLOGY,
            StreamsGroupRecord.Type.GROUP_EPOCH)
        .forEach(type -> append(type, "", null, operation));
  }

  void appendTombstones(StreamsGroupMember member, GroupOperation operation) {
    Stream.of(
            StreamsGroupRecord.Type.MEMBER_ASSIGNMENT,
            StreamsGroupRecord.Type.MEMBER_TARGET,
            StreamsGroupRecord.Type.MEMBER)
        .forEach(type -> append(type, member.id, null, operation));
  }

  void appendTopology(StreamsTopology first, GroupOperation operation) {
    append(StreamsGroupRecord.Type.TOPOLOGY, "", TopologyCodec.encode(first), operation);
  }

  void appendMetadata(String memberId, StreamsMemberMetadata metadata, GroupOperation operation) {
    append(StreamsGroupRecord.Type.MEMBER, memberId, metadata.toStored(), operation);
  }

  void appendAssignment(
      String memberId, CurrentAssignment<TaskCopy> assignment, GroupOperation operation) {
    append(
        StreamsGroupRecord.Type.MEMBER_ASSIGNMENT,
        memberId,
        TaskCodec.encode(assignment),
        operation);
  }

  void appendTarget(String memberId, Set<TaskCopy> target, GroupOperation operation) {
    append(
        StreamsGroupRecord.Type.MEMBER_TARGET, memberId, TaskCodec.encodeTarget(target), operation);
  }

  void appendNextEpoch(String cause, GroupOperation operation) {
    operation.recordRebalance(cause);
    appendGroupEpoch(groupEpoch() + 1, metadataHash(), isReady(), operation);
  }

  void appendGroupEpoch(int epoch, long metadataHash, boolean isReady, GroupOperation operation) {
    append(
        StreamsGroupRecord.Type.GROUP_EPOCH,
        "",
        new StreamsGroupMetadataValue()
            .epoch(epoch)
            .metadataHash(metadataHash)
            .validatedTopologyEpoch(isReady ? Math.max(0, topology().epoch) : NOT_VALIDATED),
        operation);
  }

  void appendAssignmentEpoch(int epoch, GroupOperation operation) {
    append(
        StreamsGroupRecord.Type.ASSIGNMENT_EPOCH,
        "",
        new StreamsGroupTargetAssignmentMetadataValue()
            .assignmentEpoch(epoch)
            .assignmentTimestamp(operation.wallMs()),
        operation);
  }

  private void append(
      StreamsGroupRecord.Type type,
      String memberId,
      @Nullable Message state,
      GroupOperation operation) {
    operation.append(new StreamsGroupRecord(type, groupId, memberId, state));
  }
}
