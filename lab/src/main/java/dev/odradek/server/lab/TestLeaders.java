package dev.odradek.server.lab;

import static dev.odradek.platform.Sanitizer.quote;
import static dev.odradek.protocol.ErrorCode.NONE;
import static java.util.Objects.requireNonNull;

import dev.odradek.metadata.admin.PartitionAdmin;
import dev.odradek.metadata.cluster.LeaderAndIsr;
import dev.odradek.metadata.cluster.PartitionRegistration;
import dev.odradek.metadata.cluster.Topic;
import dev.odradek.protocol.TopicPartition;
import dev.odradek.replica.Partition;
import dev.odradek.server.broker.BrokerComponents;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Finds and moves the leaders of a test cluster's partitions. A coordinator is the leader of a
 * partition of an internal topic, so this covers coordinators too.
 */
public final class TestLeaders {
  private static final Duration PROPAGATION_TIMEOUT = Duration.ofSeconds(2);

  private final TestBrokers brokers;
  private final Poller poller;

  TestLeaders(TestBrokers brokers, Poller poller) {
    this.brokers = brokers;
    this.poller = poller;
  }

  public TopicPartition partitionForGroup(String groupId) {
    return partitionFor(Topic.CONSUMER_OFFSETS, groupId);
  }

  public TopicPartition partitionForTransaction(String transactionalId) {
    return partitionFor(Topic.TRANSACTION_STATE, transactionalId);
  }

  private TopicPartition partitionFor(String topic, String key) {
    return new TopicPartition(topic, brokers.query(() -> topic(topic)).partitionFor(key).index());
  }

  Topic topic(String name) {
    Topic topic = brokers.snapshot().topic(requireNonNull(name));
    if (topic == null) {
      throw new UnavailableException(
          "There is no topic %s, only %s"
              .formatted(
                  quote(name),
                  brokers.snapshot().topics().keySet().stream()
                      .filter(each -> !Topic.isInternal(each))
                      .sorted()
                      .limit(ClusterReport.MAX_LINES)
                      .toList()));
    }
    return topic;
  }

  List<TopicPartition> partitionsOf(String name) {
    return topic(name).partitions().stream()
        .map(each -> new TopicPartition(name, each.index()))
        .toList();
  }

  PartitionRegistration registration(TopicPartition name) {
    Topic topic = topic(name.topic());
    PartitionRegistration registration = topic.partition(name.partition());
    if (registration == null) {
      throw new IllegalArgumentException(
          "There is no partition %d of %s. It has %d, from 0."
              .formatted(name.partition(), name.topic(), topic.partitions().size()));
    }
    return registration;
  }

  public TestBroker leaderOf(TopicPartition name) {
    LeaderAndIsr leaderAndIsr = registration(name).leaderAndIsr();
    if (!leaderAndIsr.hasLeader()) {
      throw new UnavailableException(
          name + " is offline because " + leaderAndIsr.offlineReason().replaceFirst("\\.$", ""));
    }
    return brokers.get(leaderAndIsr.leader());
  }

  BrokerComponents componentsOfLeader(TopicPartition name) {
    TestBroker leader = leaderOf(name);
    BrokerIncarnation incarnation = leader.responsive();
    if (incarnation == null) {
      throw new UnavailableException("The leader of " + name + " is " + leader);
    }
    return incarnation.components;
  }

  /**
   * Returns the leader's replica. Throws {@link UnavailableException} while a new leader's high
   * watermark may still be behind what is committed.
   */
  Partition leaderReplica(TopicPartition name) {
    Partition partition = componentsOfLeader(name).replicas().find(name);
    if (partition == null || !partition.hasHighWatermarkReachedEpochStart()) {
      throw new UnavailableException(
          "The leader of " + name + " has yet to hear from its followers");
    }
    return partition;
  }

  /**
   * Makes a broker the leader and the preferred replica of a partition. If the broker has no
   * replica, it replaces the last one in the assignment.
   */
  public void move(TopicPartition name, int brokerId) {
    brokers.change(() -> prefer(name, brokerId));
    poller.await(
        "broker " + brokerId + " to lead " + name,
        () -> {
          PartitionRegistration current = brokers.query(() -> elect(name, brokerId));
          return current.isReassigning() || current.leaderAndIsr().leader() != brokerId
              ? ClusterReport.line(name, current) + "."
              : null;
        });
  }

  private void prefer(TopicPartition name, int brokerId) {
    TestBroker target = brokers.get(brokerId);
    if (target.responsive() == null) {
      throw new IllegalStateException("Cannot move %s to %s.".formatted(name, target));
    }
    List<Integer> before = registration(name).targetReplicas();
    List<Integer> after =
        Stream.concat(Stream.of(brokerId), before.stream())
            .distinct()
            .limit(before.size())
            .toList();
    admin()
        .reassign(List.of(new PartitionAdmin.Reassignment(name, after)), false)
        .join()
        .values()
        .forEach(
            error ->
                error.ifPresent(
                    reason -> {
                      throw new IllegalStateException(reason.getMessage(), reason);
                    }));
  }

  private PartitionRegistration elect(TopicPartition name, int brokerId) {
    // Chaos may have made another replica the preferred one since the last try.
    if (registration(name).targetReplicas().get(0) != brokerId) {
      brokers.change(() -> prefer(name, brokerId));
    }
    brokers.change(() -> admin().electLeaders(List.of(name), false).join());
    return registration(name);
  }

  /**
   * Moves the leaderships that one broker has of some topics, each to another member of its ISR. A
   * partition that has no other stays.
   */
  void moveAll(Predicate<String> topics, int from, int preferred) {
    List<PartitionAdmin.Reassignment> moves = new ArrayList<>();
    for (Topic topic : brokers.snapshot().topics().values()) {
      for (PartitionRegistration each : topic.partitions()) {
        List<Integer> isr = each.leaderAndIsr().isr();
        if (topics.test(topic.name())
            && each.leaderAndIsr().leader() == from
            && isr.size() > 1
            && !each.isReassigning()) {
          Stream<Integer> target =
              Stream.concat(Stream.of(preferred), isr.stream())
                  .filter(id -> id != from && isr.contains(id))
                  .limit(1);
          moves.add(
              new PartitionAdmin.Reassignment(
                  new TopicPartition(topic.name(), each.index()),
                  Stream.concat(target, each.replicas().stream()).distinct().toList()));
        }
      }
    }
    brokers.change(() -> admin().reassign(moves, false).join());
    brokers.change(
        () ->
            admin()
                .electLeaders(
                    moves.stream().map(PartitionAdmin.Reassignment::partition).toList(), false)
                .join());
  }

  /**
   * Waits, for a short time at most, until the followers know their leaders' high watermarks. A
   * follower deletes and compacts only below its own high watermark, which it would otherwise learn
   * only when its waiting fetch times out. A leadership check makes those fetches return at once.
   */
  void propagateHighWatermarks() {
    new Poller(poller.clock(), PROPAGATION_TIMEOUT)
        .waitWhile(
            () -> {
              List<Partition> ahead =
                  brokers.responsive().stream()
                      .flatMap(incarnation -> incarnation.components.replicas().all().stream())
                      .filter(this::isAheadOfAFollower)
                      .toList();
              ahead.forEach(
                  each ->
                      each.replicationWait(each.leaderEpoch(), PROPAGATION_TIMEOUT.toMillis())
                          .whenLeadershipConfirmed());
              return !ahead.isEmpty();
            });
  }

  private boolean isAheadOfAFollower(Partition partition) {
    LeaderAndIsr leaderAndIsr = partition.leaderAndIsr();
    return leaderAndIsr.hasLeader()
        && partition.checkLeader(leaderAndIsr.leaderEpoch()) == NONE
        && leaderAndIsr.isr().stream()
            .map(
                id ->
                    brokers
                        .get(id)
                        .activeFollower(brokers.get(leaderAndIsr.leader()), partition.name()))
            .anyMatch(
                replica ->
                    replica != null
                        && replica.log().view().highWatermark()
                            < partition.log().view().highWatermark());
  }

  private PartitionAdmin admin() {
    return new PartitionAdmin(brokers.anyResponsive().components.cluster());
  }
}
