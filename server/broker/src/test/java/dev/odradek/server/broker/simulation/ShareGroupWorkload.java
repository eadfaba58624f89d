package dev.odradek.server.broker.simulation;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.odradek.log.LogView;
import dev.odradek.metadata.cluster.ConfigResource;
import dev.odradek.metadata.cluster.FeatureLevels;
import dev.odradek.metadata.cluster.Topic;
import dev.odradek.protocol.TopicPartition;
import dev.odradek.protocol.Uuid;
import dev.odradek.protocol.message.ApiKey;
import dev.odradek.protocol.message.CreateTopicsRequest;
import dev.odradek.protocol.message.DescribeShareGroupOffsetsRequest;
import dev.odradek.protocol.message.DescribeShareGroupOffsetsResponse;
import dev.odradek.protocol.message.IncrementalAlterConfigsRequest;
import dev.odradek.protocol.message.ShareGroupHeartbeatRequest;
import dev.odradek.protocol.message.ShareGroupHeartbeatResponse;
import dev.odradek.protocol.record.RecordReader;
import dev.odradek.protocol.wire.Message;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.IntStream;

/**
 * Members of a share group that join, leave and vanish, and read a topic that another workload
 * writes. The seed decides the group's configs.
 */
final class ShareGroupWorkload implements Workload {
  static final String GROUP = "workers";
  private static final String DEAD_LETTER_TOPIC = "dlq.workers";

  final SimulatedCluster cluster;
  final String topic;
  final Uuid topicId;
  final int lockDurationMs;
  final List<DeliveryChecker> checkers;

  private final EventScheduler scheduler;
  private final boolean hasDeadLetters;
  private int membersMade;
  private int successfulHeartbeats;

  /** Where each partition ended when the members began to wind down, or null before that. */
  private List<Long> endOffsets;

  ShareGroupWorkload(
      SimulatedCluster cluster, List<PartitionClients> plain, TransactionWorkload transactions) {
    this.cluster = cluster;
    scheduler = cluster.scheduler;
    boolean readsTransactions = scheduler.oneIn(2);
    boolean readsCommitted = !scheduler.oneIn(4);
    int deliveryLimit = scheduler.anyOf(List.of(2, 3, 5));
    topic = readsTransactions ? TransactionWorkload.TOPIC : SimulatedCluster.TOPIC;
    topicId = cluster.storedMetadata().topicId(topic);
    lockDurationMs = scheduler.anyOf(List.of(200, 600, 1500));
    hasDeadLetters = scheduler.oneIn(2);
    Map<String, String> configs =
        new TreeMap<>(
            Map.of(
                "share.auto.offset.reset", "earliest",
                "share.isolation.level", readsCommitted ? "read_committed" : "read_uncommitted",
                "share.record.lock.duration.ms", String.valueOf(lockDurationMs),
                "share.delivery.count.limit", String.valueOf(deliveryLimit),
                "share.partition.max.record.locks", scheduler.anyOf(List.of("100", "2000"))));
    if (hasDeadLetters) {
      configs.put("errors.deadletterqueue.topic.name", DEAD_LETTER_TOPIC);
      cluster.create(
          DEAD_LETTER_TOPIC,
          new CreateTopicsRequest.CreatableTopicConfig()
              .name("errors.deadletterqueue.group.enable")
              .value("true"));
    }
    checkers =
        IntStream.range(0, SimulatedCluster.PARTITIONS)
            .mapToObj(
                index ->
                    new DeliveryChecker(
                        new TopicPartition(topic, index),
                        offset ->
                            readsTransactions
                                ? transactions.dutyAt(index, offset, readsCommitted)
                                : plain.get(index).dutyAt(offset),
                        deliveryLimit))
            .toList();
    scheduler.note("the share group reads " + topic + " with " + configs);
    configure(cluster, configs);
    IntStream.range(0, 2 + scheduler.random.nextInt(3)).forEach(i -> new Member().heartbeat());
    watchStartOffsets();
  }

  /** Sets the group's configs, and waits until every broker has them and serves share groups. */
  static void configure(SimulatedCluster cluster, Map<String, String> configs) {
    var resource =
        new IncrementalAlterConfigsRequest.AlterConfigsResource()
            .resourceType((byte) 32)
            .resourceName(GROUP)
            .configs(
                configs.entrySet().stream()
                    .map(
                        each ->
                            new IncrementalAlterConfigsRequest.AlterableConfig()
                                .name(each.getKey())
                                .value(each.getValue()))
                    .toList());
    cluster.request(
        1,
        ApiKey.INCREMENTAL_ALTER_CONFIGS,
        new IncrementalAlterConfigsRequest().resources(List.of(resource)),
        Message.class,
        response -> {});
    cluster.await(
        "the share group's configs",
        () ->
            cluster.hosts.stream()
                .map(SimulatedHost::snapshot)
                .allMatch(
                    each ->
                        each.configOf(ConfigResource.group(GROUP)).equals(configs)
                            && each.features().levelOf(FeatureLevels.SHARE) >= 2));
  }

  /** Members do nothing unusual once they wind down. */
  boolean misbehavesOnceIn(int count) {
    return endOffsets == null && scheduler.oneIn(count);
  }

  /** Returns the longest that a member may take before its next request. */
  int pauseMs() {
    return endOffsets != null ? 10 : scheduler.oneIn(15) ? 2 * lockDurationMs : 150;
  }

  private final class Member {
    private final String id = "worker-" + membersMade++;
    private final List<ShareSessionClient> sessions = new ArrayList<>();
    private List<Integer> assigned = List.of();
    private int epoch;

    void heartbeat() {
      if (misbehavesOnceIn(40)) {
        vanish();
        return;
      }
      boolean leaves = epoch > 0 && misbehavesOnceIn(40);
      cluster.request(
          cluster.anyLeaderOf(new TopicPartition(Topic.CONSUMER_OFFSETS, 0)),
          ApiKey.SHARE_GROUP_HEARTBEAT,
          new ShareGroupHeartbeatRequest()
              .groupId(GROUP)
              .memberId(id)
              .memberEpoch(leaves ? -1 : epoch)
              .subscribedTopicNames(epoch == 0 ? List.of(topic) : null),
          ShareGroupHeartbeatResponse.class,
          response -> {
            if (leaves) {
              sessions.forEach(session -> session.wanted.clear());
              new Member().heartbeat();
              return;
            }
            if (response != null) {
              onResponse(response);
            }
            updateSessions();
            cluster.later(500, this::heartbeat);
          });
    }

    /** The brokers see the connections end only much later, as they do when a host dies. */
    private void vanish() {
      for (ShareSessionClient session : sessions) {
        session.isSilent = true;
        cluster.later(3000, session.connection::close);
      }
      cluster.later(200, () -> new Member().heartbeat());
    }

    private void onResponse(ShareGroupHeartbeatResponse response) {
      switch (response.errorCode()) {
        case NONE -> {
          successfulHeartbeats++;
          epoch = response.memberEpoch();
          if (response.assignment() != null) {
            assigned =
                response.assignment().topicPartitions().stream()
                    .flatMap(each -> each.partitions().stream())
                    .toList();
          }
        }
        case FENCED_MEMBER_EPOCH, UNKNOWN_MEMBER_ID, GROUP_ID_NOT_FOUND -> {
          epoch = 0;
          assigned = List.of();
        }
        case NOT_COORDINATOR, COORDINATOR_NOT_AVAILABLE, COORDINATOR_LOAD_IN_PROGRESS -> {}
        default -> throw new AssertionError("A heartbeat got " + response.errorCode());
      }
    }

    /**
     * A member keeps reading from a deposed leader until that rejects it. Now and then it also
     * reads a partition that is not its own, as one with an old assignment does.
     */
    private void updateSessions() {
      sessions.removeIf(each -> !each.connection.isOpen() && !each.connection.isServing());
      sessions.forEach(each -> each.wanted.retainAll(assigned));
      for (DeliveryChecker checker : checkers) {
        if (assigned.contains(checker.name.partition()) || misbehavesOnceIn(3)) {
          sessionAt(cluster.anyLeaderOf(checker.name)).wanted.add(checker.name.partition());
        }
      }
    }

    private ShareSessionClient sessionAt(int brokerId) {
      List<ShareSessionClient> earlier =
          sessions.stream().filter(each -> each.brokerId == brokerId).toList();
      if (!earlier.isEmpty() && earlier.get(earlier.size() - 1).connection.isOpen()) {
        return earlier.get(earlier.size() - 1);
      }
      var session =
          new ShareSessionClient(
              ShareGroupWorkload.this,
              id,
              brokerId,
              earlier.stream().noneMatch(each -> each.connection.isServing()));
      sessions.add(session);
      return session;
    }
  }

  static DescribeShareGroupOffsetsRequest describeRequest(String topic) {
    var named =
        new DescribeShareGroupOffsetsRequest.DescribeShareGroupOffsetsRequestTopic()
            .topicName(topic)
            .partitions(IntStream.range(0, SimulatedCluster.PARTITIONS).boxed().toList());
    var group =
        new DescribeShareGroupOffsetsRequest.DescribeShareGroupOffsetsRequestGroup()
            .groupId(GROUP)
            .topics(List.of(named));
    return new DescribeShareGroupOffsetsRequest().groups(List.of(group));
  }

  private void watchStartOffsets() {
    cluster.request(
        cluster.anyLeaderOf(new TopicPartition(Topic.CONSUMER_OFFSETS, 0)),
        ApiKey.DESCRIBE_SHARE_GROUP_OFFSETS,
        describeRequest(topic),
        DescribeShareGroupOffsetsResponse.class,
        response -> {
          if (response != null) {
            response
                .groups()
                .get(0)
                .topics()
                .get(0)
                .partitions()
                .forEach(
                    each -> checkers.get(each.partitionIndex()).onStartOffset(each.startOffset()));
          }
          cluster.later(endOffsets == null ? 2000 : 200, this::watchStartOffsets);
        });
  }

  @Override
  public int progress() {
    return successfulHeartbeats;
  }

  @Override
  public void windDown() {
    endOffsets =
        checkers.stream().map(checker -> longestCommitted(checker.name).highWatermark()).toList();
  }

  private LogView longestCommitted(TopicPartition name) {
    return cluster
        .replicasOf(name)
        .map(replica -> replica.log().view())
        .max(Comparator.comparingLong(LogView::highWatermark))
        .orElseThrow();
  }

  /**
   * Waits for the stored start offsets, so the group also has to store what it has only passed
   * over.
   */
  @Override
  public boolean isSettled() {
    if (checkers.stream()
        .anyMatch(each -> each.checkedUntil() < endOffsets.get(each.name.partition()))) {
      return false;
    }
    if (hasDeadLetters) {
      checkers.forEach(each -> each.checkDeadLetters(deadLettersOf(each.name.partition())));
    }
    return true;
  }

  /** The dead-letter topic has as many partitions as the group's topic, so each has its own. */
  private Set<Long> deadLettersOf(int partition) {
    Set<Long> offsets = new TreeSet<>();
    LogView view = longestCommitted(new TopicPartition(DEAD_LETTER_TOPIC, partition));
    try {
      view.scan(
          0,
          at -> {
            try (var records = new RecordReader(at.load())) {
              while (records.next()) {
                records.value();
                records.headers(
                    (name, value) -> {
                      if (name.equals("__dlq.errors.offset")) {
                        offsets.add(Long.valueOf(new String(value, UTF_8)));
                      }
                    });
              }
            }
            return true;
          });
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return offsets;
  }

  @Override
  public String toString() {
    return "a share group at %s of %s"
        .formatted(checkers.stream().map(DeliveryChecker::checkedUntil).toList(), endOffsets);
  }
}
