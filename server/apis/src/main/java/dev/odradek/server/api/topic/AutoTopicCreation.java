package dev.odradek.server.api.topic;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.odradek.metadata.admin.MutationQuota;
import dev.odradek.metadata.admin.TopicAdmin;
import dev.odradek.metadata.admin.TopicResult;
import dev.odradek.metadata.admin.TopicSpec;
import dev.odradek.metadata.cluster.ClusterSnapshot;
import dev.odradek.metadata.cluster.Topic;
import dev.odradek.metadata.cluster.TopicName;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/**
 * Creates topics on first use: those that a Metadata request names, and the coordinators' internal
 * topics. Its counterpart in Kafka is {@code AutoTopicCreationManager}.
 */
public record AutoTopicCreation(TopicAdmin admin, Map<String, InternalTopic> internalTopics) {
  /**
   * How long a request waits for the new topic's leaders. That is quicker for the client than an
   * error and a retry backoff.
   */
  private static final long LEADER_WAIT_MS = 500;

  /**
   * Returns false for an illegal or reserved name, and for an internal topic of Kafka's that no
   * coordinator here uses.
   */
  boolean canCreate(String name) {
    return TopicName.isLegal(name)
        && !name.equals(Topic.CLUSTER_METADATA)
        && (internalTopics.containsKey(name) || !Topic.isInternal(name));
  }

  public AutoTopicCreation withQuota(MutationQuota quota) {
    return new AutoTopicCreation(admin.withQuota(quota), internalTopics);
  }

  /**
   * Creates the topic unless it exists. Completes with the error message, if creating it failed.
   */
  public CompletableFuture<Optional<String>> ensureExists(String name) {
    return admin.cluster().snapshot().topic(name) != null
        ? completedFuture(Optional.empty())
        : create(List.of(name)).thenApply(results -> Optional.ofNullable(results.get(0).message()));
  }

  public CompletableFuture<List<TopicResult>> create(List<String> names) {
    int brokerCount = admin.cluster().snapshot().activeBrokers().size();
    List<TopicSpec> specs =
        names.stream()
            .map(
                name ->
                    internalTopics.containsKey(name)
                        ? internalTopics.get(name).spec(brokerCount)
                        : TopicSpec.withDefaults(name))
            .toList();
    return createAll(specs);
  }

  /** Creates the topics, and waits a short while for their leaders. */
  public CompletableFuture<List<TopicResult>> createAll(List<TopicSpec> specs) {
    return admin
        .create(specs, false, LEADER_WAIT_MS)
        // If another broker has just created these topics, the request waits for them too.
        .thenCompose(
            results ->
                admin
                    .cluster()
                    .await(
                        snapshot ->
                            specs.stream()
                                .allMatch(spec -> isAbsentOrStarted(spec.name(), snapshot)),
                        LEADER_WAIT_MS)
                    .thenApply(snapshot -> results));
  }

  private static boolean isAbsentOrStarted(String name, ClusterSnapshot snapshot) {
    Topic topic = snapshot.topic(name);
    return topic == null || topic.isInitialized();
  }
}
