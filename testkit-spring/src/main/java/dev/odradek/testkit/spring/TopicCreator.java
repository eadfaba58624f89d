package dev.odradek.testkit.spring;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.CreateTopicsOptions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.KafkaFuture;
import org.jspecify.annotations.Nullable;
import org.springframework.kafka.test.EmbeddedKafkaBroker;

/** Adds topics to a running cluster. Its results map each topic to its failure, or to null. */
final class TopicCreator {
  volatile int timeoutSeconds = EmbeddedKafkaBroker.DEFAULT_ADMIN_TIMEOUT;

  private final ClusterSpec spec;
  private final Supplier<Admin> admins;

  TopicCreator(ClusterSpec spec, Supplier<Admin> admins) {
    this.spec = spec;
    this.admins = admins;
  }

  /** Creates topics with a replica on every broker. */
  Map<String, @Nullable Exception> create(String... names) {
    return create(
        Stream.of(names)
            .distinct()
            .map(name -> new NewTopic(name, spec.partitions, (short) spec.count))
            .toList());
  }

  Map<String, @Nullable Exception> create(List<NewTopic> topics) {
    Map<String, @Nullable Exception> failures = new HashMap<>();
    try (Admin admin = admins.get()) {
      var options = new CreateTopicsOptions().timeoutMs(timeoutSeconds * 1000);
      admin
          .createTopics(topics, options)
          .values()
          .forEach((name, creation) -> failures.put(name, failureOf(creation)));
    }
    return failures;
  }

  void requireEnoughBrokers(NewTopic topic) {
    Map<Integer, List<Integer>> assignments = topic.replicasAssignments();
    // Spring counts the partitions of an assignment, and not their replicas.
    if ((assignments == null ? topic.replicationFactor() : assignments.size()) > spec.count) {
      throw new IllegalArgumentException(
          "The replication factor or assignment of %s needs more than %d brokers. Raise count."
              .formatted(topic, spec.count));
    }
  }

  static void requireCreated(Map<String, @Nullable Exception> failures) {
    for (Exception failure : failures.values()) {
      if (failure != null) {
        throw new KafkaException(failure);
      }
    }
  }

  private static @Nullable Exception failureOf(KafkaFuture<Void> creation) {
    try {
      creation.get();
      return null;
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return e;
    } catch (ExecutionException e) {
      return e;
    }
  }
}
