package dev.odradek.metadata.admin;

import static dev.odradek.protocol.ErrorCode.TOPIC_ALREADY_EXISTS;
import static dev.odradek.protocol.ErrorCode.UNKNOWN_TOPIC_OR_PARTITION;

import dev.odradek.metadata.Cluster;
import dev.odradek.metadata.cluster.ClusterSnapshot;
import dev.odradek.metadata.cluster.Topic;
import dev.odradek.metadata.cluster.TopicName;
import dev.odradek.metadata.layout.BrokerZNodes;
import dev.odradek.metadata.layout.SnapshotReader;
import dev.odradek.metadata.layout.TopicZNodes;
import dev.odradek.metadata.layout.ZNodePaths;
import dev.odradek.metadata.store.MetadataStore;
import dev.odradek.metadata.store.MetadataStoreException;
import dev.odradek.metadata.store.WriteBatcher;
import dev.odradek.metadata.store.ZNodeOp;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Creates topics, adds partitions and deletes topics. Results are in the order of the request. */
public record TopicAdmin(Cluster cluster, TopicCreationConfig creationConfig, MutationQuota quota) {
  private static final Logger LOG = LoggerFactory.getLogger(TopicAdmin.class);
  private static final long REMOVAL_WAIT_MS = 500;

  public TopicAdmin(Cluster cluster, TopicCreationConfig creationConfig) {
    this(cluster, creationConfig, MutationQuota.UNLIMITED);
  }

  /** Returns an admin that charges the partitions that it creates or deletes to the quota. */
  public TopicAdmin withQuota(MutationQuota other) {
    return new TopicAdmin(cluster, creationConfig, other);
  }

  /** Creates topics. Completes once they have leaders, or at the timeout. */
  public CompletableFuture<List<TopicResult>> create(
      List<TopicSpec> specs, boolean validateOnly, long timeoutMs) {
    return applyToAll(
        specs,
        timeoutMs,
        planner -> planner.checkTotalOfNewTopics(specs),
        (store, planner, spec) -> planner.planTopic(spec),
        (store, planned) -> validateOnly ? planned : store(store, planned));
  }

  /**
   * Stores the planned topics. It tries a single write first, because each write costs an fsync,
   * and a new snapshot on every broker.
   */
  private List<TopicResult> store(MetadataStore store, List<TopicResult> planned) {
    List<Topic> topics = planned.stream().map(TopicResult::topic).filter(Objects::nonNull).toList();
    boolean areAllStored;
    try {
      List<ZNodeOp> writes =
          topics.size() < 2
              ? List.of()
              : topics.stream()
                  .flatMap(topic -> TopicZNodes.create(store, topic).stream())
                  .toList();
      areAllStored =
          !writes.isEmpty()
              && ZNodeOp.sizeBytes(writes) <= WriteBatcher.MAX_BYTES
              && store.write(writes);
    } catch (MetadataStoreException e) {
      return planned.stream()
          .map(result -> result.topic() == null ? result : TopicResult.rejected(ApiException.of(e)))
          .toList();
    }
    List<TopicResult> results = new ArrayList<>();
    for (TopicResult result : planned) {
      Topic topic = result.topic();
      results.add(topic == null || areAllStored ? result : store(store, topic));
    }
    for (TopicResult result : results) {
      Topic topic = result.topic();
      if (topic != null) {
        warnOfIneffectiveConfigs(
            "Topic " + topic.name(),
            creationConfig
                .currentDefaults()
                .overriddenBy(topic.configs())
                .overridesWithoutEffect());
      }
    }
    return results;
  }

  private static TopicResult store(MetadataStore store, Topic topic) {
    try {
      return store.write(TopicZNodes.create(store, topic))
          ? TopicResult.succeeded(topic)
          : TopicResult.rejected(
              new ApiException(
                  TOPIC_ALREADY_EXISTS, "Topic '" + topic.name() + "' already exists."));
    } catch (MetadataStoreException e) {
      return TopicResult.rejected(ApiException.of(e));
    }
  }

  /** Adds partitions. Completes once they have leaders, or at the timeout. */
  public CompletableFuture<List<TopicResult>> createPartitions(
      List<NewPartitions> requests, boolean validateOnly, long timeoutMs) {
    return applyToAll(
        requests,
        timeoutMs,
        planner -> planner.checkTotalOfIncreases(requests),
        (store, planner, newPartitions) -> {
          if (!TopicName.isLegal(newPartitions.topic())) {
            throw ApiException.unknownTopic(newPartitions.topic());
          }
          while (true) {
            Topic topic =
                new SnapshotReader(store)
                    .reread(cluster.snapshot(), List.of(ZNodePaths.topic(newPartitions.topic())))
                    .topic(newPartitions.topic());
            if (topic == null) {
              throw ApiException.unknownTopic(newPartitions.topic());
            }
            Topic expanded = planner.planPartitions(topic, newPartitions);
            if (validateOnly || store.write(TopicZNodes.updateAssignment(expanded))) {
              return expanded;
            }
          }
        },
        (store, results) -> results);
  }

  /** A check of a whole request, which fails all of its topics. */
  private interface RequestCheck {
    void apply(TopicPlanner planner) throws ApiException;
  }

  private interface TopicChange<T> {
    Topic apply(MetadataStore store, TopicPlanner planner, T item) throws ApiException;
  }

  private <T> CompletableFuture<List<TopicResult>> applyToAll(
      List<T> items,
      long timeoutMs,
      RequestCheck check,
      TopicChange<T> change,
      BiFunction<MetadataStore, List<TopicResult>, List<TopicResult>> finish) {
    return cluster
        .change(
            (store, snapshot) -> {
              var planner =
                  new TopicPlanner(
                      snapshot, creationConfig, () -> BrokerZNodes.knownIds(store), quota);
              try {
                check.apply(planner);
              } catch (ApiException rejection) {
                return Collections.nCopies(items.size(), TopicResult.rejected(rejection));
              }
              List<TopicResult> results = new ArrayList<>();
              for (T item : items) {
                try {
                  results.add(TopicResult.succeeded(change.apply(store, planner, item)));
                } catch (ApiException rejection) {
                  results.add(TopicResult.rejected(rejection));
                } catch (MetadataStoreException e) {
                  results.add(TopicResult.rejected(ApiException.of(e)));
                }
              }
              return finish.apply(store, results);
            })
        .thenCompose(
            results ->
                cluster
                    .await(current -> areInitialized(results, current), timeoutMs)
                    .thenApply(current -> results));
  }

  public static void warnOfIneffectiveConfigs(String owner, List<String> names) {
    if (!names.isEmpty()) {
      LOG.warn(
          "{} has configs that are stored, but have no effect here: {}",
          owner,
          String.join(", ", names));
    }
  }

  private static boolean areInitialized(List<TopicResult> results, ClusterSnapshot snapshot) {
    return results.stream()
        .map(result -> result.topic() == null ? null : snapshot.topic(result.topic().id()))
        .allMatch(topic -> topic == null || topic.isInitialized());
  }

  /**
   * Deletes topics by id, so a topic that has since been created under the same name is left alone.
   */
  public CompletableFuture<List<TopicResult>> delete(List<Topic> topics) {
    return cluster
        .change((store, snapshot) -> topics.stream().map(topic -> delete(store, topic)).toList())
        .thenCompose( // Waiting for the removal lets the client reuse the name at once.
            results ->
                cluster
                    .await(
                        current ->
                            topics.stream().noneMatch(topic -> current.isDeleting(topic.name())),
                        REMOVAL_WAIT_MS)
                    .thenApply(current -> results));
  }

  private TopicResult delete(MetadataStore store, Topic topic) {
    try {
      quota.charge(topic.partitions().size());
      return store.write(TopicZNodes.markForDeletion(store, topic))
          ? TopicResult.succeeded(topic)
          : TopicResult.rejected(
              new ApiException(
                  UNKNOWN_TOPIC_OR_PARTITION, "Topic '" + topic.name() + "' is already deleted."));
    } catch (ApiException rejection) {
      return TopicResult.rejected(rejection);
    } catch (MetadataStoreException e) {
      return TopicResult.rejected(ApiException.of(e));
    }
  }
}
