package dev.odradek.metadata.admin;

import static dev.odradek.protocol.ErrorCode.KAFKA_STORAGE_ERROR;
import static dev.odradek.protocol.ErrorCode.TOPIC_ALREADY_EXISTS;
import static dev.odradek.protocol.ErrorCode.UNKNOWN_TOPIC_OR_PARTITION;

import dev.odradek.metadata.Cluster;
import dev.odradek.metadata.cluster.ClusterSnapshot;
import dev.odradek.metadata.cluster.Topic;
import dev.odradek.metadata.layout.TopicNodes;
import dev.odradek.metadata.settings.TopicSetting;
import dev.odradek.metadata.store.MetadataStore;
import dev.odradek.metadata.store.StoreException;
import dev.odradek.metadata.store.Write;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Creates and deletes topics. Results are in the order of what was asked. */
public record TopicAdmin(Cluster cluster, TopicPolicy policy) {
  private static final Logger LOG = LoggerFactory.getLogger(TopicAdmin.class);

  /** Answers once the new topics have leaders, or when time is up. */
  public CompletableFuture<List<TopicResult>> create(
      List<TopicSpec> specs, boolean validateOnly, long timeoutMs) {
    return cluster
        .change(
            (store, snapshot) -> {
              var planner = new TopicPlanner(snapshot, policy);
              return specs.stream()
                  .map(spec -> create(store, planner, spec, validateOnly))
                  .toList();
            })
        .thenCompose(
            results ->
                cluster.await(now -> areUsable(results, now), timeoutMs).thenApply(now -> results));
  }

  private TopicResult create(
      MetadataStore store, TopicPlanner planner, TopicSpec spec, boolean validateOnly) {
    try {
      Topic topic = planner.plan(spec);
      if (!validateOnly) {
        if (!write(store, TopicNodes.create(topic))) {
          throw new Refusal(TOPIC_ALREADY_EXISTS, "Topic '" + topic.name() + "' already exists.");
        }
        warnOfIdleSettings(topic);
      }
      return TopicResult.done(topic);
    } catch (Refusal refusal) {
      return TopicResult.refused(refusal);
    }
  }

  private static void warnOfIdleSettings(Topic topic) {
    List<String> idle =
        topic.settings().keySet().stream()
            .filter(key -> !TopicSetting.named(key).hasEffect())
            .sorted()
            .toList();
    if (!idle.isEmpty() && !Topic.isInternal(topic.name())) {
      LOG.warn(
          "Topic {} has settings that are stored, but have no effect here: {}",
          topic.name(),
          String.join(", ", idle));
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
      if (!write(store, TopicNodes.markForDeletion(topic))) {
        throw new Refusal(
            UNKNOWN_TOPIC_OR_PARTITION, "Topic '" + topic.name() + "' is already deleted.");
      }
      return TopicResult.done(topic);
    } catch (Refusal refusal) {
      return TopicResult.refused(refusal);
    }
  }

  private static boolean write(MetadataStore store, List<Write> writes) throws Refusal {
    try {
      return store.write(writes);
    } catch (StoreException e) {
      throw new Refusal(KAFKA_STORAGE_ERROR, e.getMessage() + ".");
    }
  }
}
