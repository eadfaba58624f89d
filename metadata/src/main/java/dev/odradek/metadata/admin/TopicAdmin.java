package dev.odradek.metadata.admin;

import static dev.odradek.protocol.ErrorCode.TOPIC_ALREADY_EXISTS;
import static dev.odradek.protocol.ErrorCode.UNKNOWN_TOPIC_OR_PARTITION;

import dev.odradek.metadata.Cluster;
import dev.odradek.metadata.cluster.ClusterSnapshot;
import dev.odradek.metadata.cluster.Topic;
import dev.odradek.metadata.cluster.TopicName;
import dev.odradek.metadata.layout.BrokerNodes;
import dev.odradek.metadata.layout.NodePaths;
import dev.odradek.metadata.layout.SnapshotReader;
import dev.odradek.metadata.layout.TopicNodes;
import dev.odradek.metadata.store.MetadataStore;
import dev.odradek.metadata.store.StoreException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Creates, grows and deletes topics. Results are in the order of what was asked. */
public record TopicAdmin(Cluster cluster, TopicPolicy policy) {
  private static final Logger LOG = LoggerFactory.getLogger(TopicAdmin.class);
  private static final long REMOVAL_HOLD_MS = 500;

  /** Answers once the new topics have leaders, or when time is up. */
  public CompletableFuture<List<TopicResult>> create(
      List<TopicSpec> specs, boolean validateOnly, long timeoutMs) {
    return carryOut(
        specs,
        timeoutMs,
        (store, planner, spec) -> {
          Topic topic = planner.plan(spec);
          if (!validateOnly) {
            if (!store.write(TopicNodes.create(store, topic))) {
              throw new Refusal(
                  TOPIC_ALREADY_EXISTS, "Topic '" + topic.name() + "' already exists.");
            }
            warnOfIdleSettings(
                "Topic " + topic.name(),
                policy.settings().overriddenBy(topic.settings()).idleOverrides());
          }
          return topic;
        });
  }

  /** Answers once the new partitions have leaders, or when time is up. */
  public CompletableFuture<List<TopicResult>> grow(
      List<Growth> growths, boolean validateOnly, long timeoutMs) {
    return carryOut(
        growths,
        timeoutMs,
        (store, planner, growth) -> {
          if (!TopicName.isLegal(growth.topic())) {
            throw Refusal.noSuchTopic(growth.topic());
          }
          while (true) {
            Topic topic =
                new SnapshotReader(store)
                    .reread(cluster.snapshot(), List.of(NodePaths.topic(growth.topic())))
                    .topic(growth.topic());
            if (topic == null) {
              throw Refusal.noSuchTopic(growth.topic());
            }
            Topic grown = planner.grow(topic, growth);
            if (validateOnly || store.write(TopicNodes.assign(grown))) {
              return grown;
            }
          }
        });
  }

  private interface Job<T> {
    Topic carryOut(MetadataStore store, TopicPlanner planner, T item) throws Refusal;
  }

  private <T> CompletableFuture<List<TopicResult>> carryOut(
      List<T> items, long timeoutMs, Job<T> job) {
    return cluster
        .change(
            (store, snapshot) -> {
              var planner =
                  new TopicPlanner(snapshot, policy, () -> BrokerNodes.everRegistered(store));
              List<TopicResult> results = new ArrayList<>();
              for (T item : items) {
                try {
                  results.add(TopicResult.done(job.carryOut(store, planner, item)));
                } catch (Refusal refusal) {
                  results.add(TopicResult.refused(refusal));
                } catch (StoreException e) {
                  results.add(TopicResult.refused(Refusal.of(e)));
                }
              }
              return results;
            })
        .thenCompose(
            results ->
                cluster.await(now -> areUsable(results, now), timeoutMs).thenApply(now -> results));
  }

  public static void warnOfIdleSettings(String owner, List<String> names) {
    if (!names.isEmpty()) {
      LOG.warn(
          "{} has settings that are stored, but have no effect here: {}",
          owner,
          String.join(", ", names));
    }
  }

  private static boolean areUsable(List<TopicResult> results, ClusterSnapshot snapshot) {
    return results.stream()
        .map(result -> result.topic() == null ? null : snapshot.topic(result.topic().id()))
        .allMatch(topic -> topic == null || topic.isStarted());
  }

  /** Each topic is named by its id, so that one which has since been made again is left alone. */
  public CompletableFuture<List<TopicResult>> delete(List<Topic> topics) {
    return cluster
        .change((store, snapshot) -> topics.stream().map(topic -> delete(store, topic)).toList())
        .thenCompose( // So that the name can be used again at once.
            results ->
                cluster
                    .await(
                        now -> topics.stream().noneMatch(topic -> now.isDeleting(topic.name())),
                        REMOVAL_HOLD_MS)
                    .thenApply(now -> results));
  }

  private static TopicResult delete(MetadataStore store, Topic topic) {
    try {
      return store.write(TopicNodes.markForDeletion(store, topic))
          ? TopicResult.done(topic)
          : TopicResult.refused(
              new Refusal(
                  UNKNOWN_TOPIC_OR_PARTITION, "Topic '" + topic.name() + "' is already deleted."));
    } catch (StoreException e) {
      return TopicResult.refused(Refusal.of(e));
    }
  }
}
