package dev.odradek.assurance.faults;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import dev.odradek.compat.BrokerTestBase;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.TopicPartition;

/**
 * Runs a {@link SequenceWorkload} and a {@link TransferWorkload} on a cluster, and checks their
 * records, their committed offsets and the replicas.
 */
public final class VerifiedLoad implements AutoCloseable {
  private final ProcessCluster cluster;
  private final Random random;
  private final Map<String, Map<TopicPartition, Long>> committed = new HashMap<>();
  private final Admin admin;
  private SequenceWorkload sequences;
  private TransferWorkload transfers;

  public VerifiedLoad(ProcessCluster cluster, Random random) {
    this.cluster = cluster;
    this.random = random;
    admin =
        Admin.create(
            Map.of(
                "bootstrap.servers", cluster.addresses(),
                "request.timeout.ms", "2000",
                "default.api.timeout.ms", "5000"));
  }

  public void start() throws Exception {
    admin
        .createTopics(
            List.of(new NewTopic(TransferWorker.LEDGER, SequenceWorkload.PARTITIONS, (short) 3)))
        .all()
        .get();
    sequences = SequenceWorkload.onNewTopic(admin, cluster.addresses(), 3);
    transfers = new TransferWorkload(cluster.addresses(), random, cluster.nodes().dir());
  }

  TransferWorkload transfers() {
    return transfers;
  }

  public void awaitFullIsrs() {
    ZooKeeperProcessCluster.awaitFullIsrs(admin);
  }

  public void awaitWritesToEveryPartition() {
    sequences.awaitWritesToEveryPartition();
  }

  /** Waits until both workloads have made progress, and checks everything seen so far. */
  public void assertProgress() throws Exception {
    cluster.nodes().assertAllRun();
    transfers.assertProgress();
    long target = sequences.acknowledged() + random.nextInt(3000);
    BrokerTestBase.eventually().until(() -> sequences.acknowledged() > target);
    sequences.assertNoViolations();
    for (String group : List.of(SequenceWorkload.GROUP, TransferWorker.GROUP)) {
      Map<TopicPartition, Long> now = offsetsOf(group);
      committed
          .getOrDefault(group, Map.of())
          .forEach(
              (partition, before) ->
                  assertThat(now.get(partition))
                      .as("the offset of %s for %s", group, partition)
                      .isGreaterThanOrEqualTo(before));
      committed.put(group, now);
    }
  }

  private Map<TopicPartition, Long> offsetsOf(String group) {
    return BrokerTestBase.eventually()
        .ignoreExceptions()
        .until(
            () -> admin.listConsumerGroupOffsets(group).partitionsToOffsetAndMetadata().get(),
            offsets -> true)
        .entrySet()
        .stream()
        .collect(toMap(Map.Entry::getKey, each -> each.getValue().offset()));
  }

  /**
   * Stops producing, and checks every record, committed offset and replica. Returns the number of
   * acknowledged records.
   */
  public long finish() throws Exception {
    long perPartition = sequences.finish();
    transfers.finish(perPartition);
    for (String group : List.of(SequenceWorkload.GROUP, TransferWorker.GROUP)) {
      BrokerTestBase.eventually()
          .untilAsserted(
              () ->
                  assertThat(offsetsOf(group).values())
                      .as("the offsets of %s", group)
                      .hasSize(SequenceWorkload.PARTITIONS)
                      .containsOnly(perPartition));
    }
    awaitFullIsrs();
    for (String topic : List.of(SequenceWorkload.TOPIC, TransferWorker.LEDGER)) {
      cluster.nodes().assertReplicasAreEqual(topic, SequenceWorkload.PARTITIONS);
    }
    return sequences.acknowledged();
  }

  @Override
  public void close() throws IOException {
    admin.close(Duration.ZERO);
    if (sequences != null) {
      sequences.close();
    }
    if (transfers != null) {
      transfers.close();
    }
  }
}
