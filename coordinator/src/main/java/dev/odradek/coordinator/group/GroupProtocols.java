package dev.odradek.coordinator.group;

import static dev.odradek.protocol.ErrorCode.GROUP_ID_NOT_FOUND;
import static dev.odradek.protocol.ErrorCode.GROUP_MAX_SIZE_REACHED;
import static dev.odradek.protocol.ErrorCode.INVALID_SESSION_TIMEOUT;
import static dev.odradek.protocol.ErrorCode.NOT_COORDINATOR;
import static dev.odradek.protocol.ErrorCode.UNKNOWN_MEMBER_ID;

import dev.odradek.coordinator.consumer.ConsumerHeartbeat;
import dev.odradek.coordinator.membership.GroupContext;
import dev.odradek.coordinator.membership.GroupCoordinatorConfig;
import dev.odradek.coordinator.membership.GroupOperation;
import dev.odradek.coordinator.membership.JoinContext;
import dev.odradek.coordinator.membership.PendingResponse;
import dev.odradek.coordinator.record.GroupRecord;
import dev.odradek.coordinator.record.ShareGroupRecord;
import dev.odradek.coordinator.record.StreamsGroupRecord;
import dev.odradek.coordinator.streams.StreamsHeartbeat;
import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.message.ConsumerGroupDescribeResponse;
import dev.odradek.protocol.message.ConsumerGroupHeartbeatResponse;
import dev.odradek.protocol.message.DescribeGroupsResponse;
import dev.odradek.protocol.message.JoinGroupRequest;
import dev.odradek.protocol.message.JoinGroupResponse;
import dev.odradek.protocol.message.LeaveGroupRequest.MemberIdentity;
import dev.odradek.protocol.message.StreamsGroupDescribeResponse;
import dev.odradek.protocol.message.StreamsGroupHeartbeatResponse;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Knows which type a group has, and routes the requests that can change the type or that only one
 * type serves.
 *
 * <p>It keeps a {@link GroupType} for every type, of which at most one exists between operations.
 * Several can hold state while records are applied, because a {@link GroupMigration} writes one
 * type's records beside the other's tombstones.
 */
public final class GroupProtocols {
  private final ClassicGroup classic;
  private final ConsumerGroup consumer;
  private List<GroupType> types;
  private @Nullable ShareGroup share;
  private @Nullable StreamsGroup streams;
  private final String groupId;
  private final GroupContext groupContext;
  private final GroupMigration migration;
  private final GroupCoordinatorConfig config;

  GroupProtocols(String groupId, GroupContext groupContext) {
    this.groupId = groupId;
    this.groupContext = groupContext;
    config = groupContext.config();
    classic = new ClassicGroup(groupId, groupContext);
    consumer = new ConsumerGroup(groupId, groupContext);
    types = List.of(consumer, classic);
    migration = new GroupMigration(groupId, classic, consumer, config);
  }

  /** Most groups never need this type, so it is made on first use. */
  ShareGroup share() {
    if (share == null) {
      share = new ShareGroup(groupId, groupContext);
      types = Stream.concat(Stream.of(share), types.stream()).toList();
    }
    return share;
  }

  private StreamsGroup streams() {
    if (streams == null) {
      streams = new StreamsGroup(groupId, groupContext);
      types = Stream.concat(Stream.of(streams), types.stream()).toList();
    }
    return streams;
  }

  private boolean isStreamsGroup() {
    return streams != null && streams.exists();
  }

  void apply(GroupRecord record) {
    if (record instanceof ShareGroupRecord) {
      share();
    } else if (record instanceof StreamsGroupRecord) {
      streams();
    }
    types.forEach(type -> type.apply(record));
  }

  /**
   * Returns the type that the group has. One that has only offsets, or is blank, counts as classic.
   */
  GroupType active() {
    for (GroupType type : types) {
      if (type.exists()) {
        return type;
      }
    }
    return classic;
  }

  /** Makes the group exist, as a classic one unless it has another type. */
  void create() {
    if (active().equals(classic)) {
      classic.create();
    }
  }

  boolean isBlank() {
    for (GroupType type : types) {
      if (!type.isBlank()) {
        return false;
      }
    }
    return true;
  }

  public void join(
      JoinGroupRequest request,
      JoinContext joinContext,
      PendingResponse<JoinGroupResponse> pending,
      GroupOperation operation) {
    if (!config.allowsSessionTimeout(request.sessionTimeoutMs())) {
      operation.rejectJoin(pending, INVALID_SESSION_TIMEOUT, request.memberId());
    } else if (!active().takesOffsets() || (isStreamsGroup() && !active().isEmpty())) {
      active().join(request, joinContext, pending, operation);
    } else if (!request.memberId().isEmpty() && !classic.exists() && consumer.isEmpty()) {
      operation.rejectJoin(pending, UNKNOWN_MEMBER_ID, request.memberId());
    } else {
      migration.downgradeIfEmpty(active(), operation);
      operation.afterAppend(pending, () -> active().join(request, joinContext, pending, operation));
      operation.afterAppend(() -> migration.maybeDowngrade(operation));
    }
  }

  public void heartbeat(
      ConsumerHeartbeat heartbeat,
      PendingResponse<ConsumerGroupHeartbeatResponse> pending,
      GroupOperation operation) {
    if (!active().takesOffsets() || isStreamsGroup()) {
      operation.respond(
          pending,
          pending
              .errorResponse()
              .apply(GROUP_ID_NOT_FOUND)
              .errorMessage(
                  "This is a %s group. Give consumers another group.id."
                      .formatted(active().asListedGroup().groupType())));
      return;
    }
    if (!hasRoomFor(heartbeat, operation)) {
      operation.respond(
          pending,
          pending
              .errorResponse()
              .apply(GROUP_MAX_SIZE_REACHED)
              .errorMessage(
                  "The broker's heap has no room for this member. Delete groups that are not in use, or give the broker a larger heap."));
      return;
    }
    String upgradeError = consumer.exists() ? null : migration.upgrade(heartbeat, operation);
    if (upgradeError != null) {
      operation.respond(
          pending, pending.errorResponse().apply(GROUP_ID_NOT_FOUND).errorMessage(upgradeError));
      return;
    }
    operation.afterAppend(pending, () -> consumer.heartbeat(heartbeat, pending, operation));
    operation.afterAppend(() -> migration.maybeDowngrade(operation));
  }

  public void heartbeat(
      StreamsHeartbeat heartbeat,
      PendingResponse<StreamsGroupHeartbeatResponse> pending,
      GroupOperation operation) {
    if (isStreamsGroup() || (heartbeat.isJoin() && active().equals(classic) && classic.isEmpty())) {
      streams()
          .heartbeat(heartbeat, () -> migration.removeEmptyClassic(operation), pending, operation);
    } else {
      operation.respond(
          pending,
          pending
              .errorResponse()
              .apply(GROUP_ID_NOT_FOUND)
              .errorMessage(
                  heartbeat.isJoin()
                      ? "The group has another type, and only an empty classic group can become a streams group. Stop its members, or use another application.id."
                      : "There is no such streams group."));
    }
  }

  private boolean hasRoomFor(ConsumerHeartbeat heartbeat, GroupOperation operation) {
    if (heartbeat.request().memberEpoch() < 0 || (!heartbeat.isJoin() && !consumer.exists())) {
      return true;
    }
    long upgradeBytes = consumer.exists() ? 0 : migration.upgradeBytes();
    return operation.growthLimit().allows(0, consumer.growthBy(heartbeat) + upgradeBytes);
  }

  public List<ErrorCode> leave(List<MemberIdentity> leaving, GroupOperation operation) {
    List<ErrorCode> errors = active().leave(leaving, operation);
    operation.afterAppend(() -> migration.maybeDowngrade(operation));
    return errors;
  }

  public void checkTimeouts(GroupOperation operation) {
    active().checkTimeouts(operation);
    operation.afterAppend(() -> migration.maybeDowngrade(operation));
  }

  public void onGenerationAppendFailed(GroupOperation operation) {
    classic.onGenerationAppendFailed(operation);
  }

  /**
   * Fails every request that waits in the group, because this broker has stopped being its
   * coordinator.
   */
  public void failWaitingRequests(GroupOperation operation) {
    types.forEach(type -> type.failWaitingRequests(NOT_COORDINATOR, operation));
  }

  /** Describes the group, or returns null if it is of another type. */
  public DescribeGroupsResponse.@Nullable DescribedGroup describeClassic() {
    return active() instanceof ClassicGroup group ? group.describe() : null;
  }

  /** Describes the group, or returns null if it is of another type. */
  public ConsumerGroupDescribeResponse.@Nullable DescribedGroup describeConsumer() {
    return active() instanceof ConsumerGroup group ? group.describe() : null;
  }

  /** Describes the group, or returns null if it is of another type. */
  public StreamsGroupDescribeResponse.@Nullable DescribedGroup describeStreams() {
    return isStreamsGroup() ? streams().describe() : null;
  }
}
