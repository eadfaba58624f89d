package dev.odradek.server.lab.reset;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.odradek.coordinator.delivery.SharePartitionKey;
import dev.odradek.coordinator.delivery.ShareStateResult;
import dev.odradek.metadata.cluster.ClusterSnapshot;
import dev.odradek.metadata.cluster.ConfigResource;
import dev.odradek.metadata.cluster.Topic;
import dev.odradek.metadata.config.GroupConfigKeys;
import dev.odradek.metadata.config.ShareGroupConfigKeys;
import dev.odradek.platform.Futures;
import dev.odradek.protocol.TopicPartition;
import dev.odradek.protocol.message.ApiKey;
import dev.odradek.protocol.message.ShareFetchRequest;
import dev.odradek.server.broker.BrokerComponents;
import dev.odradek.server.request.Route;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Makes a share consumer that was open during a reset start right after the seeds, if its group's
 * {@code share.auto.offset.reset} is {@code latest}. Left alone, it would skip what was written
 * between the reset and its next fetch.
 */
public final class ShareRewinder {
  private static final String LATEST = "latest";

  private final Supplier<Baseline> baseline;
  private volatile Map<String, Set<String>> membersByGroup = Map.of();

  public ShareRewinder(Supplier<Baseline> baseline) {
    this.baseline = baseline;
  }

  /**
   * Takes the members that were open during a reset. The share coordinator's topic has to exist for
   * them.
   */
  public void startFor(Map<String, Set<String>> openMembersByGroup) {
    membersByGroup = openMembersByGroup;
  }

  public Route<?> wrap(Route<?> route, Supplier<Stream<BrokerComponents>> brokers) {
    return route.key() != ApiKey.SHARE_FETCH
        ? route
        : new Route<>(
            route.key(),
            (context, request) -> {
              CompletableFuture<?> started = startAfterSeeds((ShareFetchRequest) request, brokers);
              return started.isDone()
                  ? route.handle(context, request)
                  : started.thenComposeAsync(
                      done -> route.handle(context, request), context.eventLoop());
            });
  }

  /**
   * Only a partition's coordinator stores the offset, and only if the partition has no start offset
   * yet.
   */
  private CompletableFuture<?> startAfterSeeds(
      ShareFetchRequest request, Supplier<Stream<BrokerComponents>> brokers) {
    String group = request.groupId();
    if (group == null
        || !membersByGroup
            .getOrDefault(group, Set.of())
            .contains(Objects.requireNonNullElse(request.memberId(), ""))) {
      return completedFuture(null);
    }
    return Futures.all(
        brokers.get().flatMap(broker -> initializeOn(broker, group, request).stream()).toList());
  }

  private List<CompletableFuture<ShareStateResult>> initializeOn(
      BrokerComponents broker, String group, ShareFetchRequest request) {
    ClusterSnapshot cluster = broker.cluster().snapshot();
    List<CompletableFuture<ShareStateResult>> results = new ArrayList<>();
    if (!GroupConfigKeys.valueOf(
            ShareGroupConfigKeys.AUTO_OFFSET_RESET,
            cluster.configOf(ConfigResource.group(group)),
            LATEST)
        .equals(LATEST)) {
      return results;
    }
    for (var requested : request.topics()) {
      Topic topic = cluster.topic(requested.topicId());
      for (var each : requested.partitions()) {
        if (topic != null
            && topic.partition(each.partitionIndex()) != null
            && each.acknowledgementBatches().isEmpty()) {
          results.add(
              broker
                  .shares()
                  .components()
                  .coordinator()
                  .initialize(
                      new SharePartitionKey(group, topic.id(), each.partitionIndex()),
                      baseline
                          .get()
                          .seededEnds()
                          .getOrDefault(
                              new TopicPartition(topic.name(), each.partitionIndex()), 0L),
                      false));
        }
      }
    }
    return results;
  }
}
