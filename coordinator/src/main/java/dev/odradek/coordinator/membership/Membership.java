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
public interface Membership {
  /** Starts what is not stored, such as sessions, once all records have been applied. */
  void resume(Step step);

  /** Whether there is anything to tell it from one that was never used. */
  boolean exists();

  boolean hasMembers();

  /** An estimate of the heap that the members take. */
  long sizeBytes();

  void join(JoinGroupRequest request, Joiner joiner, Reply<JoinGroupResponse> reply, Step step);

  void sync(SyncGroupRequest request, Reply<SyncGroupResponse> reply, Step step);

  ErrorCode heartbeat(Claim claim, Step step);

  /** Gives each leaver's outcome. */
  List<ErrorCode> leave(List<MemberIdentity> leavers, Step step);

  ErrorCode checkCommitter(Claim claim, Set<TopicPartition> partitions, Step step);

  ErrorCode checkOffsetReader(Claim claim);

  /** Notes that a reader who passed the check has asked for the offsets of these partitions. */
  default void noteOffsetFetch(Claim claim, Predicate<TopicPartition> isAsked) {}

  /** Whether {@link #noteEndOf} has to be called for the producer's present transaction. */
  default boolean awaitsEndOf(long producerId) {
    return false;
  }

  default void noteEndOf(long producerId) {}

  /** Null if the members are not consumers. */
  @Nullable Predicate<String> consumedTopics();

  /** False while members may be about to come, or to name other topics. */
  boolean isAtRest();

  /** When the last member left, by the wall clock; 0 if there are members, or never were. */
  long emptySinceMs();

  /** Acts on every deadline that has passed, and asks to be woken for the next. */
  void expire(Step step);

  /** Removes all that is stored of it. */
  void erase(Step step);

  ListedGroup summarize();
}
