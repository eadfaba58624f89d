package dev.odradek.server.lab;

import static dev.odradek.protocol.ErrorCode.NONE;
import static java.util.Objects.requireNonNullElse;

import dev.odradek.metadata.admin.ApiException;
import dev.odradek.metadata.admin.TopicResult;
import dev.odradek.metadata.admin.TopicSpec;
import dev.odradek.metadata.cluster.Topic;
import dev.odradek.metadata.config.ConfigException;
import dev.odradek.metadata.config.TopicConfigKeys;
import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.TopicPartition;
import dev.odradek.protocol.record.RecordReader;
import dev.odradek.replica.Partition;
import dev.odradek.replica.maintenance.LogTaskScheduler;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiFunction;
import java.util.stream.Stream;

/** Creates, reads and compacts a test cluster's topics, without a Kafka client. */
public final class TestTopics {
  private static final int DEFAULT_REPLICATION_FACTOR = 3;
  private static final long CREATE_TIMEOUT_MS = 30_000;
  private static final Set<ErrorCode> INVALID_ARGUMENT_ERRORS =
      Set.of(
          ErrorCode.INVALID_CONFIG,
          ErrorCode.INVALID_PARTITIONS,
          ErrorCode.INVALID_TOPIC_EXCEPTION,
          ErrorCode.POLICY_VIOLATION);

  /** Borrows each record in turn, and returns true to continue. */
  interface RecordVisitor {
    boolean visit(RecordReader record);
  }

  private final TestBrokers brokers;
  private final TestLeaders leaders;
  private final Poller poller;

  TestTopics(TestBrokers brokers, TestLeaders leaders, Poller poller) {
    this.brokers = brokers;
    this.leaders = leaders;
    this.poller = poller;
  }

  /** Builds a topic's specification, and validates all that can be validated without a cluster. */
  static TopicSpec spec(String name, int partitions, Map<String, String> configs) {
    try {
      ApiException.requireLegalTopicName(name);
      configs.forEach((key, text) -> TopicConfigKeys.named(key).parse(text));
    } catch (ApiException | ConfigException e) {
      throw new IllegalArgumentException(e.getMessage(), e);
    }
    if (partitions < 1) {
      throw new IllegalArgumentException(
          "The topic %s needs at least 1 partition, not %d.".formatted(name, partitions));
    }
    return new TopicSpec(name, partitions, TopicSpec.DEFAULT, Map.of(), Map.copyOf(configs));
  }

  public void create(String name, int partitions, Map<String, String> configs) {
    create(List.of(spec(name, partitions, configs)));
  }

  private void create(List<TopicSpec> requested) {
    brokers.change(
        () -> {
          int replicas =
              Math.min(brokers.snapshot().activeBrokers().size(), DEFAULT_REPLICATION_FACTOR);
          List<TopicSpec> specs =
              requested.stream()
                  .map(
                      each ->
                          new TopicSpec(
                              each.name(), each.partitions(), replicas, Map.of(), each.configs()))
                  .toList();
          requireCreated(
              brokers
                  .anyResponsive()
                  .components
                  .autoTopicCreation()
                  .admin()
                  .create(specs, false, CREATE_TIMEOUT_MS)
                  .join());
        });
  }

  /**
   * Creates the declared topics and the coordinators' internal topics, except those that a reused
   * log directory already has.
   */
  void createMissing(Collection<TopicSpec> declared) {
    List<String> internal =
        Stream.of(Topic.CONSUMER_OFFSETS, Topic.TRANSACTION_STATE).filter(this::isMissing).toList();
    // The declared topics come first, so that their replicas are placed as on an empty cluster.
    create(declared.stream().filter(each -> isMissing(each.name())).toList());
    brokers.change(
        () ->
            requireCreated(
                brokers.anyResponsive().components.autoTopicCreation().create(internal).join()));
  }

  private boolean isMissing(String name) {
    return brokers.snapshot().topic(name) == null;
  }

  private static void requireCreated(List<TopicResult> results) {
    for (TopicResult result : results) {
      if (result.error() != NONE) {
        String reason = requireNonNullElse(result.message(), result.error().name());
        throw INVALID_ARGUMENT_ERRORS.contains(result.error())
            ? new IllegalArgumentException(reason)
            : new IllegalStateException(reason);
      }
    }
  }

  /**
   * Returns what a {@code read_committed} consumer would get, partition by partition. The mapper
   * borrows each record.
   */
  public <T> List<T> read(String topic, BiFunction<TopicPartition, RecordReader, T> mapper) {
    List<T> found = new ArrayList<>();
    for (TopicPartition name : leaders.partitionsOf(topic)) {
      leaders.componentsOfLeader(name);
      poller.await(
          "the leader of " + name,
          () -> {
            leaders.leaderReplica(name);
            return null;
          });
      visit(name, 0, record -> found.add(mapper.apply(name, record)));
    }
    return found;
  }

  /** Counts the committed records from an offset on, and stops at {@code limit}. */
  long count(TopicPartition name, long fromOffset, long limit) {
    var count = new AtomicLong();
    visit(name, fromOffset, record -> count.incrementAndGet() < limit);
    return count.get();
  }

  private void visit(TopicPartition name, long fromOffset, RecordVisitor visitor) {
    brokers.read(
        () -> {
          try {
            leaders.leaderReplica(name).log().read(new ReadCommittedScan(fromOffset, visitor));
          } catch (IOException e) {
            throw new UnavailableException(name + " cannot be read: " + e);
          }
        });
  }

  /** Compacts the topic at once, on every replica whose broker is neither down nor paused. */
  public void compact(String topic) {
    leaders.propagateHighWatermarks();
    brokers.change(
        () -> {
          for (TopicPartition name : leaders.partitionsOf(topic)) {
            brokers.responsive().stream()
                .map(incarnation -> incarnation.components.replicas().find(name))
                .filter(Objects::nonNull)
                .forEach(TestTopics::compact);
          }
        });
  }

  private static void compact(Partition partition) {
    if (!partition.config().cleanup().compacts()) {
      throw new IllegalStateException(
          "The topic %s is not compacted. Give it cleanup.policy=compact."
              .formatted(partition.name().topic()));
    }
    try {
      LogTaskScheduler.compactNow(partition);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
