package dev.odradek.server.api.topic;

import static java.util.Objects.requireNonNullElse;

import dev.odradek.metadata.admin.TopicAdmin;
import dev.odradek.metadata.admin.TopicResult;
import dev.odradek.metadata.admin.TopicSpec;
import dev.odradek.metadata.cluster.ClusterSnapshot;
import dev.odradek.metadata.cluster.Topic;
import dev.odradek.metadata.cluster.TopicName;
import dev.odradek.metadata.settings.TopicSetting;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Makes topics on first use. */
public record AutoTopics(TopicAdmin admin, OffsetsTopic offsetsTopic) {
  /** Waiting this long for a leader is quicker for a client than an error and its back-off. */
  private static final long HOLD_MS = 500;

  /** The shape of {@code __consumer_offsets}. With no replication factor, it fits the cluster. */
  public record OffsetsTopic(
      int partitions, @Nullable Integer replicationFactor, int segmentBytes) {
    public static final int USUAL_REPLICAS = 3;

    TopicSpec spec(int brokers) {
      return new TopicSpec(
          Topic.CONSUMER_OFFSETS,
          partitions,
          requireNonNullElse(replicationFactor, Math.min(brokers, USUAL_REPLICAS)),
          Map.of(),
          Map.of(
              TopicSetting.CLEANUP_POLICY.key(),
              "compact",
              TopicSetting.COMPRESSION_TYPE.key(),
              "producer",
              TopicSetting.SEGMENT_BYTES.key(),
              String.valueOf(segmentBytes)));
    }
  }

  /** The other internal topics are left for the coordinators that know what shape they need. */
  static boolean canCreate(String name) {
    return TopicName.isLegal(name)
        && (name.equals(Topic.CONSUMER_OFFSETS) || !Topic.isInternal(name));
  }

  public CompletableFuture<List<TopicResult>> create(List<String> names) {
    int brokers = admin.cluster().snapshot().activeBrokers().size();
    List<TopicSpec> specs =
        names.stream()
            .map(
                name ->
                    name.equals(Topic.CONSUMER_OFFSETS)
                        ? offsetsTopic.spec(brokers)
                        : TopicSpec.withDefaults(name))
            .toList();
    return admin
        .create(specs, false, HOLD_MS)
        .thenCompose( // Another broker may have been asked for the same topics a moment earlier.
            results ->
                admin
                    .cluster()
                    .await(now -> names.stream().allMatch(name -> isSettled(name, now)), HOLD_MS)
                    .thenApply(now -> results));
  }

  private static boolean isSettled(String name, ClusterSnapshot snapshot) {
    Topic topic = snapshot.topic(name);
    return topic == null || topic.isStarted();
  }
}
