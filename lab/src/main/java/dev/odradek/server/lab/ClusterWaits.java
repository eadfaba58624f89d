package dev.odradek.server.lab;

import static dev.odradek.platform.Sanitizer.quote;
import static java.util.Objects.requireNonNullElse;

import dev.odradek.coordinator.delivery.ShareStateResult;
import dev.odradek.coordinator.delivery.StateBatch;
import dev.odradek.log.LogView;
import dev.odradek.metadata.cluster.PartitionRegistration;
import dev.odradek.protocol.TopicPartition;
import dev.odradek.replica.Partition;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Waits for a test cluster to reach a state. A timeout throws an {@link AssertionError} that
 * describes the state that was seen instead.
 */
public final class ClusterWaits {
  private final TestLeaders leaders;
  private final TestTopics topics;
  private final TestGroups groups;
  private final Poller poller;

  ClusterWaits(TestLeaders leaders, TestTopics topics, TestGroups groups, Poller poller) {
    this.leaders = leaders;
    this.topics = topics;
    this.groups = groups;
    this.poller = poller;
  }

  /** Waits until the group is Stable with that many members, or Empty if the number is 0. */
  public void untilStable(String groupId, int members) {
    requireCount(members, "members");
    poller.await(
        "the group %s to be stable with %d members".formatted(quote(groupId), members),
        () -> {
          TestGroups.GroupStatus group = groups.status(groupId);
          return group.members() == members
                  && group.state().equals(members == 0 ? "Empty" : "Stable")
              ? null
              : "It is %s with %d.".formatted(group.state(), group.members());
        });
  }

  public void untilCaughtUp(String groupId, String topic) {
    poller.await(
        "the group %s to catch up with %s".formatted(quote(groupId), quote(topic)),
        () -> {
          TestGroups.GroupStatus group = groups.status(groupId);
          return unmetReasons(
              topic,
              name -> {
                LogView log = leaders.leaderReplica(name).log().view();
                Long offset = group.offsets().get(name);
                if (log.lastStableOffset() < log.logEndOffset()) {
                  return "%s ends at %d, but is committed only up to %d"
                      .formatted(name, log.logEndOffset(), log.lastStableOffset());
                }
                if (group.isShareGroup()) {
                  return unfinished(groupId, name, log);
                }
                // Comparing offsets is not enough, because only markers and aborted records may
                // follow the committed offset.
                return topics.count(name, requireNonNullElse(offset, 0L), 1) == 0
                    ? null
                    : "%s ends at %d, and the group has committed %s"
                        .formatted(name, log.logEndOffset(), offset == null ? "nothing" : offset);
              });
        });
  }

  private @Nullable String unfinished(String groupId, TopicPartition name, LogView log) {
    ShareStateResult stored = groups.shareState(groupId, name);
    List<StateBatch> finished =
        stored.batches().stream().filter(batch -> batch.state().isFinished()).toList();
    return topics.hasRecord(
            name,
            Math.max(0, stored.startOffset()),
            offset ->
                finished.stream()
                    .noneMatch(batch -> batch.first() <= offset && offset <= batch.last()))
        ? "%s ends at %d, and the group has %s"
            .formatted(name, log.logEndOffset(), ClusterReport.progress(stored, log))
        : null;
  }

  public void untilRecords(String topic, int count) {
    requireCount(count, "records");
    poller.await(
        "%d records in %s".formatted(count, quote(topic)),
        () -> {
          long found =
              leaders.partitionsOf(topic).stream()
                  .mapToLong(name -> topics.count(name, 0, count))
                  .sum();
          return found >= count ? null : "It has " + found + ".";
        });
  }

  public void untilInSync(String topic) {
    poller.await(
        "the replicas of " + quote(topic) + " to be in sync",
        () ->
            unmetReasons(
                topic,
                name -> {
                  PartitionRegistration registration = leaders.registration(name);
                  Partition leader = leaders.leaderReplica(name);
                  LogView log = leader.log().view();
                  boolean isIsrComplete =
                      registration.leaderAndIsr().isr().containsAll(registration.replicas())
                          && leader.leaderAndIsr().isr().containsAll(registration.replicas());
                  return isIsrComplete && log.highWatermark() == log.logEndOffset()
                      ? null
                      : ClusterReport.line(name, registration) + ClusterReport.offsets(log);
                }));
  }

  private @Nullable String unmetReasons(
      String topic, Function<TopicPartition, @Nullable String> unmetReason) {
    List<String> found =
        leaders.partitionsOf(topic).stream()
            .map(unmetReason)
            .filter(Objects::nonNull)
            .limit(ClusterReport.MAX_LINES)
            .toList();
    return found.isEmpty() ? null : String.join("; ", found) + ".";
  }

  private static void requireCount(int count, String noun) {
    if (count < 0) {
      throw new IllegalArgumentException(
          "Cannot wait for %d %s. Give 0 or more.".formatted(count, noun));
    }
  }
}
