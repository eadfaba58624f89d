package dev.odradek.coordinator.group;

import static dev.odradek.protocol.ErrorCode.GROUP_ID_NOT_FOUND;
import static dev.odradek.protocol.ErrorCode.NONE;

import dev.odradek.coordinator.membership.GroupContext;
import dev.odradek.coordinator.membership.GroupOperation;
import dev.odradek.coordinator.membership.MemberIdAndEpoch;
import dev.odradek.coordinator.membership.PendingResponse;
import dev.odradek.coordinator.record.GroupRecord;
import dev.odradek.coordinator.record.ShareGroupRecord;
import dev.odradek.coordinator.share.ShareGroupDescriber;
import dev.odradek.coordinator.share.ShareGroupStore;
import dev.odradek.coordinator.share.ShareHeartbeat;
import dev.odradek.coordinator.share.ShareHeartbeatProcessor;
import dev.odradek.coordinator.share.ShareSessionTimeouts;
import dev.odradek.metadata.cluster.ClusterSnapshot;
import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.TopicPartition;
import dev.odradek.protocol.message.ListGroupsResponse.ListedGroup;
import dev.odradek.protocol.message.ShareGroupDescribeResponse;
import dev.odradek.protocol.message.ShareGroupHeartbeatResponse;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A share group (KIP-932). It has members and no committed offsets: what has been delivered is
 * known to each partition's leader, and stored by the share coordinator. It never expires, and
 * never changes its type.
 */
public final class ShareGroup implements GroupType {
  private final ShareGroupStore store;
  private final GroupContext groupContext;

  ShareGroup(String id, GroupContext groupContext) {
    store = new ShareGroupStore(id);
    this.groupContext = groupContext;
  }

  public ShareGroupStore store() {
    return store;
  }

  public void heartbeat(
      ShareHeartbeat heartbeat,
      PendingResponse<ShareGroupHeartbeatResponse> pending,
      GroupOperation operation) {
    new ShareHeartbeatProcessor(store, groupContext).process(heartbeat, pending, operation);
  }

  public ShareGroupDescribeResponse.DescribedGroup describe() {
    return new ShareGroupDescriber(store, groupContext.cluster().get()).describe();
  }

  @Override
  public void apply(GroupRecord record) {
    if (record instanceof ShareGroupRecord own) {
      store.apply(own);
    }
  }

  @Override
  public void onLoaded(GroupOperation operation) {
    timeouts().renewAll(operation);
  }

  @Override
  public boolean exists() {
    return store.exists();
  }

  @Override
  public boolean isBlank() {
    return store.isBlank();
  }

  @Override
  public boolean isEmpty() {
    return !store.hasMembers();
  }

  @Override
  public long sizeBytes() {
    return store.sizeBytes();
  }

  @Override
  public boolean takesOffsets() {
    return false;
  }

  @Override
  public ErrorCode validateOffsetCommit(
      MemberIdAndEpoch sender, Set<TopicPartition> partitions, GroupOperation operation) {
    return GROUP_ID_NOT_FOUND;
  }

  @Override
  public ErrorCode validateOffsetFetch(MemberIdAndEpoch sender) {
    return NONE;
  }

  @Override
  public @Nullable Predicate<String> subscribedTopics() {
    return null;
  }

  @Override
  public boolean allowsOffsetExpiry() {
    return false;
  }

  @Override
  public long emptySinceMs() {
    return 0;
  }

  @Override
  public boolean areAllTopicsKnown(ClusterSnapshot cluster) {
    return store.topicIds().stream().allMatch(cluster::hasTopicId);
  }

  @Override
  public void forgetDeletedTopics(ClusterSnapshot cluster, GroupOperation operation) {
    store.removeTopics(id -> !cluster.hasTopicId(id), operation);
  }

  @Override
  public void checkTimeouts(GroupOperation operation) {
    timeouts().check(operation);
  }

  @Override
  public void expireSession(int index, GroupOperation operation) {
    timeouts().expire(index, operation);
  }

  @Override
  public void appendTombstones(GroupOperation operation) {
    store.appendTombstones(operation);
  }

  @Override
  public ListedGroup asListedGroup() {
    return new ShareGroupDescriber(store, groupContext.cluster().get()).asListedGroup();
  }

  private ShareSessionTimeouts timeouts() {
    return new ShareSessionTimeouts(store, groupContext);
  }
}
