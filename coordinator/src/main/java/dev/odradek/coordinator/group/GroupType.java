package dev.odradek.coordinator.group;

import static dev.odradek.protocol.ErrorCode.INCONSISTENT_GROUP_PROTOCOL;
import static dev.odradek.protocol.ErrorCode.UNKNOWN_MEMBER_ID;

import dev.odradek.coordinator.membership.GroupOperation;
import dev.odradek.coordinator.membership.JoinContext;
import dev.odradek.coordinator.membership.MemberIdAndEpoch;
import dev.odradek.coordinator.membership.PendingResponse;
import dev.odradek.coordinator.record.GroupRecord;
import dev.odradek.metadata.cluster.ClusterSnapshot;
import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.TopicPartition;
import dev.odradek.protocol.message.JoinGroupRequest;
import dev.odradek.protocol.message.JoinGroupResponse;
import dev.odradek.protocol.message.LeaveGroupRequest.MemberIdentity;
import dev.odradek.protocol.message.ListGroupsResponse.ListedGroup;
import dev.odradek.protocol.message.SyncGroupRequest;
import dev.odradek.protocol.message.SyncGroupResponse;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A group's type, and its members under that type's protocol. Offsets, expiry, listing and the
 * shard use a group only through this interface.
 *
 * <p>A new type needs a class that is permitted here, its records in {@link GroupRecord}, and its
 * place and its own requests in {@link GroupProtocols}.
 */
public sealed interface GroupType permits ClassicGroup, ConsumerGroup, ShareGroup, StreamsGroup {
  /** Applies the record if it belongs to this type, and ignores it otherwise. */
  void apply(GroupRecord record);

  /** Starts what is not stored, such as session timeouts, once all records have been applied. */
  void onLoaded(GroupOperation operation);

  /** Returns true if the group is of this type. */
  boolean exists();

  /**
   * Returns true if there is no state of this type at all, not even part of a group being loaded.
   */
  boolean isBlank();

  /** Returns true in the state Empty, in which the group has no members and waits for none. */
  boolean isEmpty();

  /** Returns an estimate of the heap that the members take. */
  long sizeBytes();

  /** Returns an estimate of the heap that stays when the last member has left. */
  default long retainedBytes() {
    return 0;
  }

  /**
   * JoinGroup. A consumer group serves the classic requests too, and the other types reject them.
   */
  default void join(
      JoinGroupRequest request,
      JoinContext joinContext,
      PendingResponse<JoinGroupResponse> pending,
      GroupOperation operation) {
    operation.rejectJoin(pending, INCONSISTENT_GROUP_PROTOCOL, request.memberId());
  }

  /** SyncGroup. */
  default void sync(
      SyncGroupRequest request,
      PendingResponse<SyncGroupResponse> pending,
      GroupOperation operation) {
    operation.reject(pending, UNKNOWN_MEMBER_ID);
  }

  /** The classic Heartbeat. */
  default ErrorCode heartbeat(MemberIdAndEpoch sender, GroupOperation operation) {
    return UNKNOWN_MEMBER_ID;
  }

  /** LeaveGroup: removes the members, and returns an error code for each. */
  default List<ErrorCode> leave(List<MemberIdentity> leaving, GroupOperation operation) {
    return Collections.nCopies(leaving.size(), UNKNOWN_MEMBER_ID);
  }

  /** Returns false for a type that has no committed offsets. */
  default boolean takesOffsets() {
    return true;
  }

  /** Returns false if {@link #forgetDeletedTopics} would forget a topic. */
  default boolean areAllTopicsKnown(ClusterSnapshot cluster) {
    return true;
  }

  /** Drops what is stored about topics that the snapshot lacks. The snapshot has to be current. */
  default void forgetDeletedTopics(ClusterSnapshot cluster, GroupOperation operation) {}

  ErrorCode validateOffsetCommit(
      MemberIdAndEpoch sender, Set<TopicPartition> partitions, GroupOperation operation);

  /** Validates an OffsetFetch that names a member or an epoch. */
  ErrorCode validateOffsetFetch(MemberIdAndEpoch sender);

  /** Notes that an OffsetFetch passed validation, and which partitions it asked for. */
  default void onOffsetFetch(MemberIdAndEpoch sender, Predicate<TopicPartition> isRequested) {}

  /**
   * Returns true if {@link #onTransactionEnd} has to be called when the producer's transaction
   * ends.
   */
  default boolean awaitsMarkerOf(long producerId) {
    return false;
  }

  default void onTransactionEnd(long producerId) {}

  /**
   * Returns a test for the topics that the members subscribe to, or null if they are not consumers.
   */
  @Nullable Predicate<String> subscribedTopics();

  /** Returns false while members may be about to join or to change their subscriptions. */
  boolean allowsOffsetExpiry();

  /**
   * Returns when the last member left, by the wall clock, or 0 if there are members or never were
   * any.
   */
  long emptySinceMs();

  /** Acts on every deadline that has passed, and schedules a check for the next. */
  void checkTimeouts(GroupOperation operation);

  /**
   * Ends a member's session at once, for a test's chaos.
   *
   * @param index counts round the members, in the order in which they joined
   */
  void expireSession(int index, GroupOperation operation);

  /** Has every member join again, if the protocol has such a step, for a test's chaos. */
  default void forceRebalance(GroupOperation operation) {}

  /** Appends a tombstone for each record of this type that the group has. */
  void appendTombstones(GroupOperation operation);

  /** Fails the requests that are held in the group, which cannot be used afterwards. */
  default void failWaitingRequests(ErrorCode error, GroupOperation operation) {}

  ListedGroup asListedGroup();
}
