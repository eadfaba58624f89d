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
  /** Starts what is not stored, such as sessions, once all records have been applied. */
  void onLoaded(GroupOperation operation);

  /** Whether there is anything to tell it from one that was never used. */
  boolean exists();

  boolean hasMembers();

  /** An estimate of the heap that the members take. */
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

  /** Gives each leaver's outcome. */
  List<ErrorCode> leave(List<MemberIdentity> leaving, GroupOperation operation);

  ErrorCode validateOffsetCommit(
      MemberIdAndEpoch sender, Set<TopicPartition> partitions, GroupOperation operation);

  ErrorCode validateOffsetFetch(MemberIdAndEpoch sender);

  /** Notes that a reader who passed the check has asked for the offsets of these partitions. */
  default void onOffsetFetch(MemberIdAndEpoch sender, Predicate<TopicPartition> isRequested) {}

  /** Whether {@link #onTransactionEnd} has to be called for the producer's present transaction. */
  default boolean awaitsMarkerOf(long producerId) {
    return false;
  }

  default void onTransactionEnd(long producerId) {}

  /** Null if the members are not consumers. */
  @Nullable Predicate<String> subscribedTopics();

  /** False while members may be about to come, or to name other topics. */
  boolean allowsOffsetExpiry();

  /** When the last member left, by the wall clock; 0 if there are members, or never were. */
  long emptySinceMs();

  /** Acts on every deadline that has passed, and asks to be woken for the next. */
  void checkTimeouts(GroupOperation operation);

  /** Removes all that is stored of it. */
  void appendTombstones(GroupOperation operation);

  ListedGroup asListedGroup();
}
