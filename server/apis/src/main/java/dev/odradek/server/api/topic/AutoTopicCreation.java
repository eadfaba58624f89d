package dev.odradek.server.api.topic;

import static java.util.concurrent.CompletableFuture.completedFuture;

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

/** Makes topics on first use. */
public record AutoTopicCreation(TopicAdmin admin, Map<String, InternalTopic> internalTopics) {
  /** Waiting this long for a leader is quicker for a client than an error and its back-off. */
  private static final long LEADER_WAIT_MS = 500;

  /** An internal topic that no coordinator here uses is never made. */
  boolean canCreate(String name) {
    return TopicName.isLegal(name) && (internalTopics.containsKey(name) || !Topic.isInternal(name));
  }

  /** Makes the topic unless it exists. It gives the reason, if that fails for one. */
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
    return admin
        .create(specs, false, LEADER_WAIT_MS)
        .thenCompose( // Another broker may have been asked for the same topics a moment earlier.
            results ->
                admin
                    .cluster()
                    .await(
                        snapshot ->
                            names.stream().allMatch(name -> isAbsentOrStarted(name, snapshot)),
                        LEADER_WAIT_MS)
                    .thenApply(snapshot -> results));
  }

  private static boolean isAbsentOrStarted(String name, ClusterSnapshot snapshot) {
    Topic topic = snapshot.topic(name);
    return topic == null || topic.isInitialized();
  }
}
