package dev.odradek.coordinator.membership;

import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.TopicPartition;
import dev.odradek.protocol.message.JoinGroupRequest;
import dev.odradek.protocol.message.JoinGroupResponse;
import dev.odradek.protocol.message.LeaveGroupRequest.MemberIdentity;
import dev.odradek.protocol.message.ListGroupsResponse.ListedGroup;
import dev.odradek.protocol.message.SyncGroupRequest;
import dev.odradek.protocol.message.SyncGroupResponse;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A group's members under one protocol. Both protocols serve the requests of classic members. */
public interface GroupMembership {
  /** Starts what is not stored, such as session timeouts, once all records have been applied. */
  void onLoaded(GroupOperation operation);

  /** Returns true if the group has any state of this type. */
  boolean exists();

  boolean hasMembers();

  /** Returns an estimate of the heap that the members take. */
  long sizeBytes();

  void join(
      JoinGroupRequest request,
      JoinContext joinContext,
      PendingResponse<JoinGroupResponse> pending,
      GroupOperation operation);

  void sync(
      SyncGroupRequest request,
      PendingResponse<SyncGroupResponse> pending,
      GroupOperation operation);

  ErrorCode heartbeat(MemberIdAndEpoch sender, GroupOperation operation);

  /** LeaveGroup: removes the members, and returns an error code for each. */
  List<ErrorCode> leave(List<MemberIdentity> leaving, GroupOperation operation);

  ErrorCode validateOffsetCommit(
      MemberIdAndEpoch sender, Set<TopicPartition> partitions, GroupOperation operation);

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

  /** Appends a tombstone for each record of this type that the group has. */
  void appendTombstones(GroupOperation operation);

  ListedGroup asListedGroup();
}
