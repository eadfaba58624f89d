package dev.odradek.server.console.query;

import static dev.odradek.protocol.ErrorCode.NONE;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.odradek.metadata.cluster.Topic;
import dev.odradek.platform.Clock;
import dev.odradek.platform.Futures;
import dev.odradek.protocol.ErrorCode;
import dev.odradek.server.api.share.ShareGroupOffsets;
import dev.odradek.server.api.share.ShareGroupOffsets.Progress;
import dev.odradek.server.console.query.DescribeGroupsQuery.GroupDescription;
import dev.odradek.server.console.query.DescribeGroupsQuery.PartitionStart;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;

/** Reads the start offsets and the lag of share groups, which other brokers may hold. */
record ShareStartReader(ShareGroupOffsets offsets, Predicate<String> isVisible, Clock clock) {
  /**
   * It is shorter than the wait for a whole broker, so that one share coordinator that is down
   * hides no group.
   */
  private static final long TIMEOUT_MS = 1500;

  private static final Progress LATE = new Progress(ErrorCode.REQUEST_TIMED_OUT, -1, -1);

  private record Reading(String topic, int partition, Progress progress) {}

  /** Returns the groups, of which the share groups now have their start offsets. */
  List<GroupDescription> addTo(List<GroupDescription> groups) {
    return Awaits.await(
        Futures.all(
            groups.stream()
                .map(
                    group ->
                        group.protocol().equals(DescribeGroupsQuery.SHARE)
                            ? addTo(group)
                            : completedFuture(group))
                .toList()));
  }

  private CompletableFuture<GroupDescription> addTo(GroupDescription group) {
    return Futures.within(
            TIMEOUT_MS,
            clock,
            offsets.topics(group.id()),
            new ShareGroupOffsets.GroupTopics(LATE.error(), null, List.of()))
        .thenCompose(
            found ->
                Futures.all(
                        found.topics().stream()
                            .filter(topic -> isVisible.test(topic.name()))
                            .flatMap(
                                topic ->
                                    topic.partitions().stream()
                                        .map(each -> read(group.id(), topic, each.index())))
                            .toList())
                    .thenApply(
                        readings ->
                            group.withStarts(
                                new DescribeGroupsQuery.ShareStarts(
                                    startsIn(readings),
                                    found.error() != NONE
                                        || readings.stream()
                                            .anyMatch(each -> each.progress.error() != NONE)))));
  }

  private CompletableFuture<Reading> read(String groupId, Topic topic, int partition) {
    return Futures.within(TIMEOUT_MS, clock, offsets.progress(groupId, topic, partition), LATE)
        .thenApply(progress -> new Reading(topic.name(), partition, progress));
  }

  private static List<PartitionStart> startsIn(List<Reading> readings) {
    return readings.stream()
        .filter(each -> each.progress.startOffset() >= 0)
        .map(
            each ->
                new PartitionStart(
                    each.topic,
                    each.partition,
                    each.progress.startOffset(),
                    each.progress.lag() < 0 ? null : each.progress.lag()))
        .toList();
  }
}
