package dev.odradek.server.lab;

import static dev.odradek.protocol.ErrorCode.NONE;
import static java.util.Objects.requireNonNullElse;

import dev.odradek.metadata.admin.ApiException;
import dev.odradek.metadata.admin.TopicResult;
import dev.odradek.metadata.admin.TopicSpec;
import dev.odradek.metadata.cluster.Topic;
import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.TopicPartition;
import dev.odradek.protocol.record.RecordReader;
import dev.odradek.replica.Partition;
import dev.odradek.replica.maintenance.LogTaskScheduler;
import dev.odradek.server.seed.DeclaredTopic;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiFunction;
import java.util.function.LongPredicate;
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

  /** Gives a topic that names no replication factor a replica on each broker, up to three. */
  static TopicSpec replicatedOn(int brokerCount, TopicSpec spec) {
    int replicas = Math.min(brokerCount, DEFAULT_REPLICATION_FACTOR);
    return spec.replicationFactor() == TopicSpec.DEFAULT
        ? new TopicSpec(spec.name(), spec.partitions(), replicas, Map.of(), spec.configs())
        : spec;
  }

  public void create(String name, int partitions, Map<String, String> configs) {
    TopicSpec requested = DeclaredTopic.spec(name, partitions, null, configs);
    brokers.change(
        () -> {
          TopicSpec spec = replicatedOn(brokers.snapshot().activeBrokers().size(), requested);
          requireCreated(
              brokers
                  .anyResponsive()
                  .components
                  .autoTopicCreation()
                  .admin()
                  .create(List.of(spec), false, CREATE_TIMEOUT_MS)
                  .join());
        });
  }

  /** Creates the coordinators' internal topics, unless a reused log directory has them. */
  void createInternal() {
    createInternal(List.of(Topic.CONSUMER_OFFSETS, Topic.TRANSACTION_STATE));
  }

  void createInternal(List<String> names) {
    List<String> internal = names.stream().filter(this::isMissing).toList();
    brokers.change(
        () ->
            requireCreated(
                brokers.anyResponsive().components.autoTopicCreation().create(internal).join()));
  }

  private boolean isMissing(String name) {
    return brokers.snapshot().topic(name) == null;
  }

  /** Returns true if a start has failed because of what the caller declared. */
  public static boolean isCausedByArgument(Throwable failure) {
    return Stream.iterate(failure, Objects::nonNull, Throwable::getCause)
        .anyMatch(
            each ->
                each instanceof ApiException rejection
                    && INVALID_ARGUMENT_ERRORS.contains(rejection.error()));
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

  /** Returns true if a committed record from an offset on has an offset that passes the test. */
  boolean hasRecord(TopicPartition name, long fromOffset, LongPredicate test) {
    var isFound = new AtomicBoolean();
    visit(
        name,
        fromOffset,
        record -> {
          isFound.set(test.test(record.offset()));
          return !isFound.get();
        });
    return isFound.get();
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
