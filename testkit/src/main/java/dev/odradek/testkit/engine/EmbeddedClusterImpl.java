package dev.odradek.testkit.engine;

import dev.odradek.protocol.TopicPartition;
import dev.odradek.server.lab.TestBroker;
import dev.odradek.server.lab.TestCluster;
import dev.odradek.server.lab.rule.RequestSelector;
import dev.odradek.testkit.EmbeddedBroker;
import dev.odradek.testkit.EmbeddedCluster;
import dev.odradek.testkit.Requests;
import dev.odradek.testkit.TopicRecord;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/** Implements {@link EmbeddedCluster} on a {@link TestCluster}. */
record EmbeddedClusterImpl(TestCluster cluster) implements EmbeddedCluster {
  @Override
  public String bootstrapServers() {
    return cluster.bootstrapServers();
  }

  @Override
  public Map<String, Object> clientSettings() {
    return new HashMap<>(cluster.clientConfig());
  }

  @Override
  public EmbeddedBroker broker(int id) {
    return new EmbeddedBrokerImpl(cluster.brokers().get(id));
  }

  @Override
  public List<EmbeddedBroker> brokers() {
    return cluster.brokers().all().stream().map(TestBroker::id).map(this::broker).toList();
  }

  @Override
  public void createTopic(String name, int partitions, Map<String, String> settings) {
    cluster.topics().create(name, partitions, settings);
  }

  @Override
  public List<TopicRecord> records(String topic) {
    return Collections.unmodifiableList(
        cluster.brokers().query(() -> cluster.topics().read(topic, CopiedRecord::new)));
  }

  @Override
  public EmbeddedBroker leaderOf(String topic, int partition) {
    return leaderOf(() -> new TopicPartition(topic, partition));
  }

  private EmbeddedBroker leaderOf(Supplier<TopicPartition> partition) {
    return new EmbeddedBrokerImpl(
        cluster.brokers().query(() -> cluster.leaders().leaderOf(partition.get())));
  }

  @Override
  public EmbeddedBroker coordinatorOf(String groupId) {
    return leaderOf(() -> cluster.leaders().partitionForGroup(groupId));
  }

  @Override
  public EmbeddedBroker transactionCoordinatorOf(String transactionalId) {
    return leaderOf(() -> cluster.leaders().partitionForTransaction(transactionalId));
  }

  @Override
  public void moveLeader(String topic, int partition, int brokerId) {
    cluster.leaders().move(new TopicPartition(topic, partition), brokerId);
  }

  @Override
  public void moveCoordinator(String groupId, int brokerId) {
    cluster.leaders().move(cluster.leaders().partitionForGroup(groupId), brokerId);
  }

  @Override
  public void moveTransactionCoordinator(String transactionalId, int brokerId) {
    cluster.leaders().move(cluster.leaders().partitionForTransaction(transactionalId), brokerId);
  }

  @Override
  public void cutLink(int brokerId, int otherBrokerId) {
    cluster.brokers().get(brokerId).setLinkCut(cluster.brokers().get(otherBrokerId), true);
  }

  @Override
  public void healLink(int brokerId, int otherBrokerId) {
    cluster.brokers().get(brokerId).setLinkCut(cluster.brokers().get(otherBrokerId), false);
  }

  @Override
  public Requests requests() {
    return requests(RequestSelector.ALL);
  }

  @Override
  public Requests requests(String api) {
    return requests(RequestSelector.of(api));
  }

  private Requests requests(RequestSelector selector) {
    cluster.brokers().requireOpen();
    return new RequestsImpl(cluster, selector, Long.MAX_VALUE);
  }

  @Override
  public void awaitStable(String groupId, int members, Duration timeout) {
    cluster.waits(timeout).untilStable(groupId, members);
  }

  @Override
  public void awaitCaughtUp(String groupId, String topic, Duration timeout) {
    cluster.waits(timeout).untilCaughtUp(groupId, topic);
  }

  @Override
  public List<TopicRecord> awaitRecords(String topic, int count, Duration timeout) {
    cluster.waits(timeout).untilRecords(topic, count);
    return records(topic);
  }

  @Override
  public void awaitInSync(String topic, Duration timeout) {
    cluster.waits(timeout).untilInSync(topic);
  }

  @Override
  public void advanceClock(Duration step) {
    cluster.advanceClock(step);
  }

  @Override
  public void startChaos(long seed) {
    cluster.startChaos(seed);
  }

  @Override
  public void stopChaos() {
    cluster.stopChaos();
  }

  @Override
  public void reset() {
    cluster.reset();
  }

  @Override
  public void compact(String topic) {
    cluster.topics().compact(topic);
  }

  @Override
  public String describe() {
    return cluster.report();
  }

  @Override
  public void close() {
    cluster.close();
  }

  @Override
  public String toString() {
    return "EmbeddedCluster";
  }
}
