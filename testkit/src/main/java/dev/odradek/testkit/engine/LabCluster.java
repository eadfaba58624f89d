package dev.odradek.testkit.engine;

import dev.odradek.protocol.TopicPartition;
import dev.odradek.server.lab.Lab;
import dev.odradek.server.lab.Node;
import dev.odradek.server.lab.rule.Selector;
import dev.odradek.testkit.EmbeddedBroker;
import dev.odradek.testkit.EmbeddedCluster;
import dev.odradek.testkit.Requests;
import dev.odradek.testkit.TopicRecord;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

record LabCluster(Lab lab) implements EmbeddedCluster {
  @Override
  public String bootstrapServers() {
    return lab.bootstrapServers();
  }

  @Override
  public Map<String, Object> clientSettings() {
    return new HashMap<>(lab.clientSettings());
  }

  @Override
  public EmbeddedBroker broker(int id) {
    return new LabBroker(lab.nodes().get(id));
  }

  @Override
  public List<EmbeddedBroker> brokers() {
    return lab.nodes().all().stream().map(Node::id).map(this::broker).toList();
  }

  @Override
  public void createTopic(String name, int partitions, Map<String, String> settings) {
    lab.topics().create(name, partitions, settings);
  }

  @Override
  public List<TopicRecord> records(String topic) {
    return Collections.unmodifiableList(lab.topics().read(topic, CopiedRecord::new));
  }

  @Override
  public EmbeddedBroker leaderOf(String topic, int partition) {
    return leaderOf(new TopicPartition(topic, partition));
  }

  private EmbeddedBroker leaderOf(TopicPartition partition) {
    return new LabBroker(lab.leaders().leaderOf(partition));
  }

  @Override
  public EmbeddedBroker coordinatorOf(String groupId) {
    return leaderOf(lab.leaders().homeOfGroup(groupId));
  }

  @Override
  public EmbeddedBroker transactionCoordinatorOf(String transactionalId) {
    return leaderOf(lab.leaders().homeOfTransaction(transactionalId));
  }

  @Override
  public void moveLeader(String topic, int partition, int brokerId) {
    lab.leaders().move(new TopicPartition(topic, partition), brokerId);
  }

  @Override
  public void moveCoordinator(String groupId, int brokerId) {
    lab.leaders().move(lab.leaders().homeOfGroup(groupId), brokerId);
  }

  @Override
  public void moveTransactionCoordinator(String transactionalId, int brokerId) {
    lab.leaders().move(lab.leaders().homeOfTransaction(transactionalId), brokerId);
  }

  @Override
  public void cutLink(int brokerId, int otherBrokerId) {
    lab.nodes().get(brokerId).setLinkCut(lab.nodes().get(otherBrokerId), true);
  }

  @Override
  public void healLink(int brokerId, int otherBrokerId) {
    lab.nodes().get(brokerId).setLinkCut(lab.nodes().get(otherBrokerId), false);
  }

  @Override
  public Requests requests() {
    return requests(Selector.ALL);
  }

  @Override
  public Requests requests(String api) {
    return requests(Selector.of(api));
  }

  private Requests requests(Selector selector) {
    lab.nodes().requireOpen();
    return new LabRequests(lab, selector, Long.MAX_VALUE);
  }

  @Override
  public void awaitStable(String groupId, int members, Duration timeout) {
    lab.waits(timeout).untilStable(groupId, members);
  }

  @Override
  public void awaitCaughtUp(String groupId, String topic, Duration timeout) {
    lab.waits(timeout).untilCaughtUp(groupId, topic);
  }

  @Override
  public List<TopicRecord> awaitRecords(String topic, int count, Duration timeout) {
    lab.waits(timeout).untilRecords(topic, count);
    return records(topic);
  }

  @Override
  public void awaitInSync(String topic, Duration timeout) {
    lab.waits(timeout).untilInSync(topic);
  }

  @Override
  public void advanceClock(Duration step) {
    lab.advanceClock(step);
  }

  @Override
  public void compact(String topic) {
    lab.topics().compact(topic);
  }

  @Override
  public String describe() {
    return lab.report();
  }

  @Override
  public void close() {
    lab.close();
  }

  @Override
  public String toString() {
    return "EmbeddedCluster";
  }
}
