package dev.odradek.server.lab;

import static dev.odradek.protocol.ErrorCode.NONE;
import static java.util.Objects.requireNonNullElse;

import dev.odradek.metadata.admin.Refusal;
import dev.odradek.metadata.admin.TopicResult;
import dev.odradek.metadata.admin.TopicSpec;
import dev.odradek.metadata.cluster.Topic;
import dev.odradek.metadata.settings.InvalidSettingException;
import dev.odradek.metadata.settings.TopicConfigKeys;
import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.TopicPartition;
import dev.odradek.protocol.record.RecordReader;
import dev.odradek.replica.Partition;
import dev.odradek.replica.upkeep.Housekeeper;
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

/** Makes, reads and compacts topics without a client. */
public final class Topics {
  private static final int USUAL_REPLICAS = 3;
  private static final long CREATION_MS = 30_000;
  private static final Set<ErrorCode> BAD_WISHES =
      Set.of(
          ErrorCode.INVALID_CONFIG,
          ErrorCode.INVALID_PARTITIONS,
          ErrorCode.INVALID_TOPIC_EXCEPTION,
          ErrorCode.POLICY_VIOLATION);

  /** Is lent each record, and says whether to go on. */
  interface Visitor {
    boolean visit(RecordReader record);
  }

  private final Nodes nodes;
  private final Leaders leaders;
  private final Patience patience;

  Topics(Nodes nodes, Leaders leaders, Patience patience) {
    this.nodes = nodes;
    this.leaders = leaders;
    this.patience = patience;
  }

  /** All that can be checked without a cluster is. */
  static TopicSpec spec(String name, int partitions, Map<String, String> settings) {
    try {
      Refusal.unlessLegal(name);
      settings.forEach((key, text) -> TopicConfigKeys.named(key).parse(text));
    } catch (Refusal | InvalidSettingException e) {
      throw new IllegalArgumentException(e.getMessage(), e);
    }
    if (partitions < 1) {
      throw new IllegalArgumentException(
          "The topic %s needs at least 1 partition, not %d.".formatted(name, partitions));
    }
    return new TopicSpec(name, partitions, TopicSpec.DEFAULT, Map.of(), Map.copyOf(settings));
  }

  public void create(String name, int partitions, Map<String, String> settings) {
    create(List.of(spec(name, partitions, settings)));
  }

  private void create(List<TopicSpec> wanted) {
    nodes.change(
        () -> {
          int replicas = Math.min(nodes.snapshot().activeBrokers().size(), USUAL_REPLICAS);
          List<TopicSpec> specs =
              wanted.stream()
                  .map(
                      each ->
                          new TopicSpec(
                              each.name(), each.partitions(), replicas, Map.of(), each.settings()))
                  .toList();
          requireMade(
              nodes.anyAwake().insides.topics().admin().create(specs, false, CREATION_MS).join());
        });
  }

  /** Makes the coordinators' topics too. A data folder may have any of them already. */
  void createMissing(Collection<TopicSpec> declared) {
    List<String> internal =
        Stream.of(Topic.CONSUMER_OFFSETS, Topic.TRANSACTION_STATE).filter(this::isMissing).toList();
    // First, so that they lie as they would on an empty cluster.
    create(declared.stream().filter(each -> isMissing(each.name())).toList());
    nodes.change(() -> requireMade(nodes.anyAwake().insides.topics().create(internal).join()));
  }

  private boolean isMissing(String name) {
    return nodes.snapshot().topic(name) == null;
  }

  private static void requireMade(List<TopicResult> results) {
    for (TopicResult result : results) {
      if (result.error() != NONE) {
        String reason = requireNonNullElse(result.message(), result.error().name());
        throw BAD_WISHES.contains(result.error())
            ? new IllegalArgumentException(reason)
            : new IllegalStateException(reason);
      }
    }
  }

  /**
   * What a {@code read_committed} consumer would get, partition by partition. The mapper is lent
   * each record.
   */
  public <T> List<T> read(String topic, BiFunction<TopicPartition, RecordReader, T> mapper) {
    List<T> found = new ArrayList<>();
    for (TopicPartition name : leaders.partitionsOf(topic)) {
      leaders.insidesOfLeader(name);
      patience.await(
          "the leader of " + name,
          () -> {
            leaders.replica(name);
            return null;
          });
      visit(name, 0, record -> found.add(mapper.apply(name, record)));
    }
    return found;
  }

  /** Counts no further than {@code limit}. */
  long count(TopicPartition name, long fromOffset, long limit) {
    var count = new AtomicLong();
    visit(name, fromOffset, record -> count.incrementAndGet() < limit);
    return count.get();
  }

  private void visit(TopicPartition name, long fromOffset, Visitor visitor) {
    nodes.look(
        () -> {
          try {
            leaders.replica(name).log().read(new CommittedRecords(fromOffset, visitor));
          } catch (IOException e) {
            throw new UnavailableException(name + " cannot be read: " + e);
          }
        });
  }

  /** Every replica that is awake does it. */
  public void compact(String topic) {
    leaders.spreadCommits();
    nodes.change(
        () -> {
          for (TopicPartition name : leaders.partitionsOf(topic)) {
            nodes.awake().stream()
                .map(life -> life.insides.replicas().find(name))
                .filter(Objects::nonNull)
                .forEach(Topics::compact);
          }
        });
  }

  private static void compact(Partition partition) {
    if (!partition.settings().cleanup().compacts()) {
      throw new IllegalStateException(
          "The topic %s is not compacted. Give it cleanup.policy=compact."
              .formatted(partition.name().topic()));
    }
    try {
      Housekeeper.compactNow(partition);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
