package dev.odradek.server.lab;

import static dev.odradek.platform.UserText.quote;
import static java.util.Objects.requireNonNullElse;

import dev.odradek.log.LogView;
import dev.odradek.metadata.cluster.Placement;
import dev.odradek.protocol.TopicPartition;
import dev.odradek.replica.Partition;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Waits for the cluster to come to a state. A time-out is an {@link AssertionError} that says what
 * was seen instead.
 */
public final class Waits {
  private final Leaders leaders;
  private final Topics topics;
  private final Groups groups;
  private final Patience patience;

  Waits(Leaders leaders, Topics topics, Groups groups, Patience patience) {
    this.leaders = leaders;
    this.topics = topics;
    this.groups = groups;
    this.patience = patience;
  }

  /** With no members, it waits for the group to be empty. */
  public void untilStable(String groupId, int members) {
    requireCount(members, "members");
    patience.await(
        "the group %s to be stable with %d members".formatted(quote(groupId), members),
        () -> {
          Groups.View group = groups.view(groupId);
          return group.members() == members
                  && group.state().equals(members == 0 ? "Empty" : "Stable")
              ? null
              : "It is %s with %d.".formatted(group.state(), group.members());
        });
  }

  public void untilCaughtUp(String groupId, String topic) {
    patience.await(
        "the group %s to catch up with %s".formatted(quote(groupId), quote(topic)),
        () -> {
          Groups.View group = groups.view(groupId);
          return obstacles(
              topic,
              name -> {
                LogView log = leaders.replica(name).log().view();
                Long offset = group.offsets().get(name);
                if (log.stableOffset() < log.endOffset()) {
                  return "%s ends at %d, but is committed only up to %d"
                      .formatted(name, log.endOffset(), log.stableOffset());
                }
                // Counted, because an offset may be followed by nothing but markers and aborted
                // records.
                return topics.count(name, requireNonNullElse(offset, 0L), 1) == 0
                    ? null
                    : "%s ends at %d, and the group has committed %s"
                        .formatted(name, log.endOffset(), offset == null ? "nothing" : offset);
              });
        });
  }

  public void untilRecords(String topic, int count) {
    requireCount(count, "records");
    patience.await(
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
    patience.await(
        "the replicas of " + quote(topic) + " to be in sync",
        () ->
            obstacles(
                topic,
                name -> {
                  Placement placement = leaders.placement(name);
                  Partition leader = leaders.replica(name);
                  LogView log = leader.log().view();
                  boolean areAllIn =
                      placement.leadership().isr().containsAll(placement.replicas())
                          && leader.leadership().isr().containsAll(placement.replicas());
                  return areAllIn && log.highWatermark() == log.endOffset()
                      ? null
                      : Report.line(name, placement) + Report.bounds(log);
                }));
  }

  private @Nullable String obstacles(
      String topic, Function<TopicPartition, @Nullable String> obstacle) {
    List<String> found =
        leaders.partitionsOf(topic).stream()
            .map(obstacle)
            .filter(Objects::nonNull)
            .limit(Report.MAX_LINES)
            .toList();
    return found.isEmpty() ? null : String.join("; ", found) + ".";
  }

  private static void requireCount(int count, String things) {
    if (count < 0) {
      throw new IllegalArgumentException(
          "Cannot wait for %d %s. Give 0 or more.".formatted(count, things));
    }
  }
}
