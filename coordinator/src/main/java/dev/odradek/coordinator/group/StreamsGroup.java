package dev.odradek.coordinator.group;

import dev.odradek.coordinator.membership.GroupContext;
import dev.odradek.coordinator.membership.GroupOperation;
import dev.odradek.coordinator.membership.MemberIdAndEpoch;
import dev.odradek.coordinator.membership.PendingResponse;
import dev.odradek.coordinator.record.GroupRecord;
import dev.odradek.coordinator.record.StreamsGroupRecord;
import dev.odradek.coordinator.streams.StreamsGroupDescriber;
import dev.odradek.coordinator.streams.StreamsGroupStore;
import dev.odradek.coordinator.streams.StreamsHeartbeat;
import dev.odradek.coordinator.streams.StreamsHeartbeatProcessor;
import dev.odradek.coordinator.streams.StreamsOffsetValidator;
import dev.odradek.coordinator.streams.StreamsSessions;
import dev.odradek.coordinator.streams.StreamsTargetBuilder;
import dev.odradek.coordinator.streams.StreamsTopology;
import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.TopicPartition;
import dev.odradek.protocol.message.ListGroupsResponse.ListedGroup;
import dev.odradek.protocol.message.StreamsGroupDescribeResponse;
import dev.odradek.protocol.message.StreamsGroupHeartbeatResponse;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/**
 * A group that uses the Streams rebalance protocol (KIP-1071). It has the three epochs of a {@link
 * ConsumerGroup}, and assigns the tasks of a topology in place of partitions. This class only
 * passes each request to the part that serves it.
 */
public final class StreamsGroup implements GroupType {
  /** The heap of this type's own objects, beyond what every group has. */
  private static final int BASE_BYTES = 700;

  private final StreamsGroupStore store;
  private final StreamsTargetBuilder targetBuilder;

  StreamsGroup(String id, GroupContext groupContext) {
    store = new StreamsGroupStore(id);
    targetBuilder = new StreamsTargetBuilder(store, groupContext);
  }

  void heartbeat(
      StreamsHeartbeat heartbeat,
      Runnable onAccepted,
      PendingResponse<StreamsGroupHeartbeatResponse> pending,
      GroupOperation operation) {
    new StreamsHeartbeatProcessor(store, targetBuilder)
        .process(heartbeat, onAccepted, pending, operation);
  }

  public StreamsTopology topology() {
    return store.topology();
  }

  public StreamsGroupDescribeResponse.DescribedGroup describe() {
    return describer().describe();
  }

  /** Returns, by member id, the partitions that the member's active tasks consume. */
  public Map<String, Set<TopicPartition>> activePartitions() {
    return describer().activePartitions();
  }

  @Override
  public void apply(GroupRecord record) {
    if (record instanceof StreamsGroupRecord own) {
      store.apply(own);
    }
  }

  @Override
  public void onLoaded(GroupOperation operation) {
    sessions().startAll(operation);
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
  public long retainedBytes() {
    return BASE_BYTES + store.topology().sizeBytes();
  }

  @Override
  public ErrorCode validateOffsetCommit(
      MemberIdAndEpoch sender, Set<TopicPartition> partitions, GroupOperation operation) {
    return new StreamsOffsetValidator(store).validateCommit(sender, partitions);
  }

  @Override
  public ErrorCode validateOffsetFetch(MemberIdAndEpoch sender) {
    return new StreamsOffsetValidator(store).validateFetch(sender);
  }

  @Override
  public Predicate<String> subscribedTopics() {
    return store.hasMembers() ? store.topology().inputTopics()::contains : topic -> false;
  }

  @Override
  public boolean allowsOffsetExpiry() {
    return true; // The topology is known from the first heartbeat.
  }

  @Override
  public long emptySinceMs() {
    return store.hasMembers() ? 0 : store.assignmentTimestampMs();
  }

  @Override
  public void checkTimeouts(GroupOperation operation) {
    sessions().checkTimeouts(operation);
  }

  @Override
  public void expireSession(int index, GroupOperation operation) {
    sessions().expire(index, operation);
  }

  @Override
  public void appendTombstones(GroupOperation operation) {
    store.appendTombstones(operation);
  }

  @Override
  public ListedGroup asListedGroup() {
    return describer().asListedGroup();
  }

  private StreamsSessions sessions() {
    return new StreamsSessions(store, targetBuilder);
  }

  private StreamsGroupDescriber describer() {
    return new StreamsGroupDescriber(store, targetBuilder);
  }
}
