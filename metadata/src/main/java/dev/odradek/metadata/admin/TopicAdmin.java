package dev.odradek.metadata.admin;

import static dev.odradek.protocol.ErrorCode.TOPIC_ALREADY_EXISTS;
import static dev.odradek.protocol.ErrorCode.UNKNOWN_TOPIC_OR_PARTITION;

import dev.odradek.metadata.Cluster;
import dev.odradek.metadata.cluster.ClusterSnapshot;
import dev.odradek.metadata.cluster.Topic;
import dev.odradek.metadata.layout.NodePaths;
import dev.odradek.metadata.layout.TopicNodes;
import dev.odradek.metadata.store.MetadataStore;
import dev.odradek.metadata.store.Node;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Creates, grows and deletes topics. Results are in the order of what was asked. */
public record TopicAdmin(Cluster cluster, TopicPolicy policy) {
  private static final Logger LOG = LoggerFactory.getLogger(TopicAdmin.class);

  /** Answers once the new topics have leaders, or when time is up. */
  public CompletableFuture<List<TopicResult>> create(
      List<TopicSpec> specs, boolean validateOnly, long timeoutMs) {
    return carryOut(
        specs,
        timeoutMs,
        (store, planner, spec) -> {
          Topic topic = planner.plan(spec);
          if (!validateOnly) {
            if (!Refusal.unlessStored(store, TopicNodes.create(topic))) {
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
          TopicName.check(growth.topic());
          while (true) {
            Node node = store.read(NodePaths.topic(growth.topic()));
            Topic topic = TopicNodes.read(store, growth.topic());
            if (node == null
                || topic == null
                || store.read(NodePaths.deletion(growth.topic())) != null) {
              throw Refusal.noSuchTopic(growth.topic());
            }
            Topic grown = planner.grow(topic, growth);
            if (validateOnly
                || Refusal.unlessStored(store, TopicNodes.grow(grown, node.version()))) {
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
              var planner = new TopicPlanner(snapshot, policy);
              List<TopicResult> results = new ArrayList<>();
              for (T item : items) {
                try {
                  results.add(TopicResult.done(job.carryOut(store, planner, item)));
                } catch (Refusal refusal) {
                  results.add(TopicResult.refused(refusal));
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
    return cluster.change(
        (store, snapshot) -> topics.stream().map(topic -> delete(store, topic)).toList());
  }

  private static TopicResult delete(MetadataStore store, Topic topic) {
    try {
      if (!Refusal.unlessStored(store, TopicNodes.markForDeletion(topic))) {
        throw new Refusal(
            UNKNOWN_TOPIC_OR_PARTITION, "Topic '" + topic.name() + "' is already deleted.");
      }
      return TopicResult.done(topic);
    } catch (Refusal refusal) {
      return TopicResult.refused(refusal);
    }
  }
}
