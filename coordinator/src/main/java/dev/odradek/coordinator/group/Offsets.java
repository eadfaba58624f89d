package dev.odradek.coordinator.group;

import static java.util.Objects.requireNonNull;

import dev.odradek.coordinator.membership.Step;
import dev.odradek.coordinator.record.GroupRecord;
import dev.odradek.metadata.cluster.ClusterSnapshot;
import dev.odradek.metadata.cluster.Topic;
import dev.odradek.protocol.TopicPartition;
import dev.odradek.protocol.Uuid;
import dev.odradek.protocol.message.OffsetCommitValue;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.function.Predicate;

/** A group's committed offsets, and the rules by which they are removed. */
public final class Offsets {
  private record Pending(long producerId, OffsetCommitValue commit) {}

  private final String groupId;
  private final Map<TopicPartition, OffsetCommitValue> commits = new HashMap<>();

  /** What open transactions have sent since each partition's commit, in the order of the log. */
  private final Map<TopicPartition, List<Pending>> pending = new HashMap<>(0);

  Offsets(String groupId) {
    this.groupId = groupId;
  }

  /**
   * Whether a commit is of this life of its topic. One with its own expiry has no room for the id.
   */
  public static boolean isOf(OffsetCommitValue commit, ClusterSnapshot cluster, String topicName) {
    Topic topic = cluster.topic(topicName);
    return topic == null
        ? cluster.flaws().containsKey(topicName)
        : commit.topicId().equals(topic.id()) || commit.topicId().equals(Uuid.ZERO);
  }

  void apply(GroupRecord.Offset record) {
    commits.compute(record.partition(), (partition, earlier) -> record.commit());
    pending.remove(record.partition()); // The later record wins, as it does in compaction.
  }

  public void applyInTransaction(GroupRecord.Offset record, long producerId) {
    List<Pending> sent =
        pending.computeIfAbsent(record.partition(), partition -> new ArrayList<>(1));
    sent.removeIf(earlier -> earlier.producerId() == producerId);
    sent.add(new Pending(producerId, requireNonNull(record.commit())));
  }

  public void endTransaction(long producerId, boolean isCommitted) {
    pending.forEach(
        (partition, sent) -> {
          int index = sent.stream().map(Pending::producerId).toList().indexOf(producerId);
          if (index >= 0 && isCommitted) {
            commits.put(partition, sent.get(index).commit());
            sent.subList(0, index + 1).clear();
          } else if (index >= 0) {
            sent.remove(index);
          }
        });
    pending.values().removeIf(List::isEmpty);
  }

  /** The partitions whose offsets an open transaction may yet change. */
  public Set<TopicPartition> unstable() {
    return Collections.unmodifiableSet(pending.keySet());
  }

  boolean isEmpty() {
    return commits.isEmpty() && pending.isEmpty();
  }

  public Map<TopicPartition, OffsetCommitValue> all() {
    return Collections.unmodifiableMap(commits);
  }

  /** Returns whether any is left. */
  boolean remove(BiPredicate<TopicPartition, OffsetCommitValue> condition, Step step) {
    boolean isAnyLeft = false;
    Map<TopicPartition, OffsetCommitValue> latest = new HashMap<>(commits);
    pending.forEach((partition, sent) -> latest.put(partition, sent.get(sent.size() - 1).commit()));
    for (Map.Entry<TopicPartition, OffsetCommitValue> each : latest.entrySet()) {
      if (condition.test(each.getKey(), each.getValue())) {
        step.store(new GroupRecord.Offset(groupId, each.getKey(), null));
      } else {
        isAnyLeft = true;
      }
    }
    return isAnyLeft;
  }

  /** Whether the snapshot knows the topic of every offset, pending ones too. */
  public boolean areAllOf(ClusterSnapshot cluster) {
    return commits.entrySet().stream()
            .allMatch(each -> isOf(each.getValue(), cluster, each.getKey().topic()))
        && pending.entrySet().stream()
            .allMatch(
                each ->
                    each.getValue().stream()
                        .allMatch(sent -> isOf(sent.commit(), cluster, each.getKey().topic())));
  }

  public void forgetDeletedTopics(ClusterSnapshot cluster, Step step) {
    remove((partition, commit) -> !isOf(commit, cluster, partition.topic()), step);
  }

  /**
   * Removes those that nobody consumes and that have been kept long enough (KIP-211).
   *
   * @param emptySinceMs when the last member left, if that is when the time starts
   * @return whether any is left
   */
  boolean expire(Predicate<String> isConsumed, long emptySinceMs, long retentionMs, Step step) {
    return remove(
        (partition, commit) ->
            !isConsumed.test(partition.topic())
                && !pending.containsKey(partition)
                && (commit.expireTimestamp() >= 0
                    ? step.wallMs() >= commit.expireTimestamp()
                    : step.wallMs() - Math.max(commit.commitTimestamp(), emptySinceMs)
                        >= retentionMs),
        step);
  }
}
