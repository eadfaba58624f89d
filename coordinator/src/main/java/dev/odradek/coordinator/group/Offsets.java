package dev.odradek.coordinator.group;

import dev.odradek.coordinator.record.GroupRecord;
import dev.odradek.metadata.cluster.ClusterSnapshot;
import dev.odradek.metadata.cluster.Topic;
import dev.odradek.protocol.TopicPartition;
import dev.odradek.protocol.Uuid;
import dev.odradek.protocol.message.OffsetCommitValue;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.function.BiPredicate;
import java.util.function.Predicate;

/** A group's committed offsets, and the rules by which they are removed. */
public final class Offsets {
  private final String groupId;
  private final Map<TopicPartition, OffsetCommitValue> commits = new HashMap<>();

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
  }

  public Map<TopicPartition, OffsetCommitValue> all() {
    return Collections.unmodifiableMap(commits);
  }

  /** Returns whether any is left. */
  boolean remove(BiPredicate<TopicPartition, OffsetCommitValue> condition, Step step) {
    boolean isAnyLeft = false;
    for (Map.Entry<TopicPartition, OffsetCommitValue> each : commits.entrySet()) {
      if (condition.test(each.getKey(), each.getValue())) {
        step.store(new GroupRecord.Offset(groupId, each.getKey(), null));
      } else {
        isAnyLeft = true;
      }
    }
    return isAnyLeft;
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
                && (commit.expireTimestamp() >= 0
                    ? step.wallMs() >= commit.expireTimestamp()
                    : step.wallMs() - Math.max(commit.commitTimestamp(), emptySinceMs)
                        >= retentionMs),
        step);
  }
}
