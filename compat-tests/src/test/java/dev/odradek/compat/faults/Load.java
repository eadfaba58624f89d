package dev.odradek.compat.faults;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import dev.odradek.compat.BrokerTest;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.TopicPartition;

/** An {@link Audit} and a {@link Bank} at work on a cluster, and the checks of what they see. */
public final class Load implements AutoCloseable {
  private final ProcessCluster cluster;
  private final Random random;
  private final Map<String, Map<TopicPartition, Long>> committed = new HashMap<>();
  private final Admin admin;
  private Audit audit;
  private Bank bank;

  public Load(ProcessCluster cluster, Random random) {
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
            List.of(
                new NewTopic(Audit.TOPIC, Audit.PARTITIONS, (short) 3),
                new NewTopic(Teller.LEDGER, Audit.PARTITIONS, (short) 3)))
        .all()
        .get();
    audit = new Audit(cluster.addresses());
    bank = new Bank(cluster.addresses(), random, cluster.nodes().folder());
  }

  Bank bank() {
    return bank;
  }

  public void awaitFullIsrs() {
    Processes.awaitFullIsrs(admin);
  }

  public void awaitWritesToEveryPartition() {
    audit.awaitWritesToEveryPartition();
  }

  /** Waits for records and money to move again, and checks all that was seen so far. */
  public void assertSound() throws Exception {
    cluster.nodes().assertAllRun();
    bank.assertSound();
    long target = audit.acknowledged() + random.nextInt(3000);
    BrokerTest.eventually().until(() -> audit.acknowledged() > target);
    audit.assertSound();
    for (String group : List.of(Audit.GROUP, Teller.GROUP)) {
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
    return BrokerTest.eventually()
        .ignoreExceptions()
        .until(
            () -> admin.listConsumerGroupOffsets(group).partitionsToOffsetAndMetadata().get(),
            offsets -> true)
        .entrySet()
        .stream()
        .collect(toMap(Map.Entry::getKey, each -> each.getValue().offset()));
  }

  /** Stops the writing, and audits every record, offset and replica. Returns the records. */
  public long finish() throws Exception {
    long perPartition = audit.finish();
    bank.finish(perPartition);
    for (String group : List.of(Audit.GROUP, Teller.GROUP)) {
      BrokerTest.eventually()
          .untilAsserted(
              () ->
                  assertThat(offsetsOf(group).values())
                      .as("the offsets of %s", group)
                      .hasSize(Audit.PARTITIONS)
                      .containsOnly(perPartition));
    }
    awaitFullIsrs();
    for (String topic : List.of(Audit.TOPIC, Teller.LEDGER)) {
      cluster.nodes().assertReplicasAreEqual(topic, Audit.PARTITIONS);
    }
    return audit.acknowledged();
  }

  @Override
  public void close() throws IOException {
    admin.close(Duration.ZERO);
    if (audit != null) {
      audit.close();
    }
    if (bank != null) {
      bank.close();
    }
  }
}
