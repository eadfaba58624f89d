package dev.odradek.testkit.spring;

import static java.util.stream.Collectors.joining;

import dev.odradek.testkit.EmbeddedCluster;
import java.net.BindException;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.core.log.LogAccessor;

/** Starts a cluster from a description that was written for one of Spring's embedded brokers. */
final class ClusterSpec {
  private static final LogAccessor LOG = new LogAccessor(OdradekKafkaBroker.class);
  private static final int MAX_REPLICAS_OF_DECLARED_TOPIC = 3;

  /**
   * The configs that are left out. Spring's brokers never keep a log directory, an embedded cluster
   * needs neither ZooKeeper nor voters, and Kafka 3.0 removed the configs for host and port.
   */
  private static final Pattern LEFT_OUT =
      Pattern.compile(
          "(metadata\\.)?log\\.dirs?|zookeeper\\.connect|process\\.roles"
              + "|controller\\.(quorum\\..*|listener\\.names)|(advertised\\.)?(port|host\\.name)");

  final int count;
  final int partitions;

  /** True to resemble Spring's KRaft broker, and false for the one with ZooKeeper. */
  final boolean isKraft;

  /** Holds objects, because callers cast a {@code Properties} with any values to a map of text. */
  final Map<String, Object> properties = new HashMap<>();

  private int[] ports = {};

  ClusterSpec(int count, int partitions, boolean isKraft) {
    this.count = count;
    this.partitions = partitions;
    this.isKraft = isKraft;
  }

  void ports(int... requested) {
    if (requested.length != count) {
      throw new IllegalArgumentException(
          "The ports %s do not fit %d brokers. Give one for each, or 0 for a free one."
              .formatted(Arrays.toString(requested), count));
    }
    // Ports of 0 must not replace a port in the config "listeners".
    ports = Arrays.equals(requested, new int[count]) ? new int[0] : requested.clone();
  }

  /**
   * Returns true if a topic that the testkit creates at the start has a replica on every broker.
   */
  boolean canDeclareTopics() {
    return count <= MAX_REPLICAS_OF_DECLARED_TOPIC;
  }

  EmbeddedCluster start(Collection<String> topics) {
    try {
      return startOnAvailablePorts(topics);
    } catch (RuntimeException e) {
      throw new IllegalStateException("The embedded cluster did not start. " + e.getMessage(), e);
    }
  }

  private EmbeddedCluster startOnAvailablePorts(Collection<String> topics) {
    Map<String, String> configs = configs();
    try {
      return builder(configs, topics).ports(ports).start();
    } catch (RuntimeException e) {
      if (!isKraft || !(NestedExceptionUtils.getRootCause(e) instanceof BindException)) {
        throw e;
      }
      // Spring's KRaft broker ignores fixed ports, so several cached contexts may name the same
      // one.
      LOG.warn("Free ports are used, as by Spring's KRaft broker. " + e.getMessage());
      configs.remove("advertised.listeners");
      return builder(configs, topics).ports(new int[count]).start();
    }
  }

  private EmbeddedCluster.Builder builder(Map<String, String> configs, Collection<String> topics) {
    EmbeddedCluster.Builder builder = EmbeddedCluster.builder().brokers(count);
    topics.forEach(topic -> builder.topic(topic, partitions));
    configs.forEach(
        (name, value) -> {
          try {
            builder.setting(name, value);
          } catch (IllegalArgumentException e) {
            // The testkit rejects a misspelt name, which Kafka ignores.
            if (!String.valueOf(e.getMessage()).contains(" is unknown.")) {
              throw e;
            }
            LOG.warn(e.getMessage() + " It is ignored, as by Kafka.");
          }
        });
    return builder;
  }

  private Map<String, String> configs() {
    Map<String, String> configs = new HashMap<>();
    properties.forEach((name, value) -> configs.put(name, String.valueOf(value)));
    configs.keySet().removeIf(LEFT_OUT.asMatchPredicate());
    if (!configs.containsKey("node.id")) {
      configs.putIfAbsent("broker.id", "0");
    }
    configs.putIfAbsent("num.partitions", String.valueOf(partitions));
    configs.putIfAbsent("default.replication.factor", String.valueOf(isKraft ? 1 : count));
    configs.putIfAbsent("offsets.topic.replication.factor", String.valueOf(count));
    configs.putIfAbsent("group.initial.rebalance.delay.ms", "0");
    // The testkit creates these topics at the start, and Kafka only for a test that needs them.
    for (String topic : List.of("offsets.topic", "transaction.state.log")) {
      configs.computeIfPresent(topic + ".replication.factor", (unused, text) -> atMostCount(text));
    }
    adaptListeners(configs);
    return configs;
  }

  private String atMostCount(String replicas) {
    return replicas.strip().matches("\\d{1,5}")
        ? String.valueOf(Math.min(Integer.parseInt(replicas.strip()), count))
        : replicas;
  }

  /** Spring's KRaft broker has the listeners EXTERNAL and CONTROLLER. Only the first is needed. */
  private static void adaptListeners(Map<String, String> configs) {
    if (configs.entrySet().stream()
        .map(Object::toString)
        .anyMatch(
            line ->
                line.matches(
                    "(?is)listener\\.name\\.external\\..*|[a-z.]*listener[a-z.]*=.*\\bEXTERNAL\\b.*"))) {
      configs.putIfAbsent("listeners", "EXTERNAL://localhost:0");
      configs.putIfAbsent("listener.security.protocol.map", "EXTERNAL:PLAINTEXT");
    }
    for (String name : List.of("listeners", "advertised.listeners")) {
      configs.computeIfPresent(
          name,
          (unused, listeners) ->
              Stream.of(listeners.split(","))
                  .map(String::strip)
                  .filter(listener -> !listener.startsWith("CONTROLLER:"))
                  .collect(joining(",")));
    }
    if (configs.getOrDefault("listeners", "").startsWith("EXTERNAL:")
        && !configs.containsKey("security.inter.broker.protocol")) {
      configs.putIfAbsent("inter.broker.listener.name", "EXTERNAL");
    }
  }
}
