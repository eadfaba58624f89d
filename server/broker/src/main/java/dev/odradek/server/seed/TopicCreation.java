package dev.odradek.server.seed;

import static dev.odradek.metadata.config.TopicConfigKeys.RETENTION_MS;
import static dev.odradek.platform.Sanitizer.quote;
import static dev.odradek.protocol.ErrorCode.TOPIC_ALREADY_EXISTS;

import dev.odradek.metadata.admin.ApiException;
import dev.odradek.metadata.admin.TopicResult;
import dev.odradek.metadata.admin.TopicSpec;
import dev.odradek.metadata.cluster.ClusterSnapshot;
import dev.odradek.metadata.cluster.Topic;
import dev.odradek.platform.StartupException;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Creates the missing topics in two steps, so that the seeds can be checked between them. */
final class TopicCreation {
  private static final Logger LOG = LoggerFactory.getLogger(TopicCreation.class);
  private static final long TIMEOUT_MS = 30_000;
  private static final long DEFAULT_RETENTION_MS = Duration.ofDays(7).toMillis();

  /** The start fails without a required topic, so its brokers get longer to join. */
  private static final long REQUIRED_BROKERS_TIMEOUT_MS = 120_000;

  private final LocalBrokers brokers;
  private final Map<String, DeclaredTopic> missing = new LinkedHashMap<>();

  /** The topics whose partition count a seed's line has raised. */
  private final Map<String, SeedSpool.Summary> enlarged = new HashMap<>();

  /**
   * Takes the declared topics, and those that only seeds name.
   *
   * @param seeded the topics that have seeds
   */
  TopicCreation(
      LocalBrokers brokers,
      List<DeclaredTopic> declared,
      Map<String, SeedSpool.Summary> seeded,
      long nowMs) {
    this.brokers = brokers;
    declared.forEach(topic -> missing.putIfAbsent(topic.spec().name(), topic));
    seeded.forEach(
        (name, summary) -> {
          DeclaredTopic topic = missing.get(name);
          TopicSpec spec = topic == null ? TopicSpec.withDefaults(name) : topic.spec();
          TopicSpec withRoom = withRoomFor(summary.highestPartition, spec);
          if (withRoom.partitions() != spec.partitions()) {
            enlarged.put(name, summary);
          }
          missing.put(
              name, new DeclaredTopic(keeping(nowMs - summary.oldestTimestamp, withRoom), null));
        });
    ClusterSnapshot snapshot =
        brokers
            .cluster()
            .await(now -> missing.keySet().stream().noneMatch(now::isDeleting), TIMEOUT_MS)
            .join();
    missing.keySet().removeIf(name -> snapshot.topic(name) != null);
  }

  private TopicSpec withRoomFor(int partition, TopicSpec spec) {
    return spec.partitions() == TopicSpec.DEFAULT
            && partition >= brokers.admin().creationConfig().partitions()
        ? new TopicSpec(
            spec.name(), partition + 1, spec.replicationFactor(), Map.of(), spec.configs())
        : spec;
  }

  /**
   * Turns retention off for a topic whose seeds it would soon delete, unless the user has chosen
   * one.
   */
  private TopicSpec keeping(long oldestAgeMs, TopicSpec spec) {
    long retentionMs = brokers.admin().creationConfig().currentDefaults().get(RETENTION_MS);
    if (retentionMs != DEFAULT_RETENTION_MS || oldestAgeMs <= retentionMs) {
      return spec;
    }
    Map<String, String> configs = new HashMap<>(spec.configs());
    configs.putIfAbsent(RETENTION_MS.name(), "-1");
    return new TopicSpec(
        spec.name(), spec.partitions(), spec.replicationFactor(), Map.of(), configs);
  }

  /** Returns the missing topics as they would be created, by name. It writes nothing. */
  Map<String, Topic> plan() {
    if (!brokers.isWholeCluster()) {
      awaitBrokers(topic -> topic.optionalIn() == null, REQUIRED_BROKERS_TIMEOUT_MS);
      awaitBrokers(topic -> topic.optionalIn() != null, TIMEOUT_MS);
    }
    return create(true);
  }

  private void awaitBrokers(Predicate<DeclaredTopic> which, long timeoutMs) {
    int defaultReplicas = brokers.admin().creationConfig().replicationFactor();
    Predicate<ClusterSnapshot> hasEnough =
        now ->
            missing.values().stream()
                .filter(which)
                .map(DeclaredTopic::spec)
                .filter(spec -> now.topic(spec.name()) == null)
                .map(TopicSpec::replicationFactor)
                .map(replicas -> replicas == TopicSpec.DEFAULT ? defaultReplicas : replicas)
                .allMatch(replicas -> replicas <= now.activeBrokers().size());
    if (!hasEnough.test(brokers.cluster().snapshot())) {
      LOG.info("Waiting for more brokers, as the declared topics need them");
      brokers.cluster().await(hasEnough, timeoutMs).join();
    }
  }

  /** Creates the topics that were planned, and returns once they have leaders. */
  void create() {
    create(false);
  }

  private Map<String, Topic> create(boolean validateOnly) {
    List<DeclaredTopic> topics = List.copyOf(missing.values());
    List<TopicResult> results =
        topics.isEmpty()
            ? List.of()
            : brokers
                .admin()
                .create(topics.stream().map(DeclaredTopic::spec).toList(), validateOnly, TIMEOUT_MS)
                .join();
    Map<String, Topic> created = new HashMap<>();
    for (int i = 0; i < results.size(); i++) {
      TopicResult result = results.get(i);
      String name = topics.get(i).spec().name();
      String variable = topics.get(i).optionalIn();
      if (result.topic() != null) {
        created.put(name, result.topic());
        continue;
      }
      missing.remove(name);
      if (result.error() == TOPIC_ALREADY_EXISTS
          && brokers.cluster().snapshot().topic(name) != null) {
        LOG.debug("Another node has created the topic {}", name);
      } else if (variable != null) {
        LOG.warn("Cannot create the topic {} of {}. {}", quote(name), variable, result.message());
      } else {
        throw new StartupException(
            "Cannot create the topic %s. %s%s"
                .formatted(quote(name), result.message(), originOfPartitions(name)),
            new ApiException(result.error(), String.valueOf(result.message())));
      }
    }
    return created;
  }

  private String originOfPartitions(String topic) {
    SeedSpool.Summary summary = enlarged.get(topic);
    return summary == null
        ? ""
        : " Line %d of the seed %s names its partition %d."
            .formatted(
                summary.highestPartitionLine,
                quote(summary.highestPartitionFile),
                summary.highestPartition);
  }
}
