package dev.odradek.testkit;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.net.ConnectException;
import java.net.Socket;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeoutException;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.errors.KafkaStorageException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FaultTest extends ClusterTestBase {
  @ParameterizedTest
  @ValueSource(ints = {1, 3})
  void aKilledBrokerComesBackOnItsPortWithItsData(int brokers) {
    start(cluster(brokers));
    var producer = producer();
    String servers = kafka.bootstrapServers();
    write(producer, "tea");

    kafka.brokers().forEach(EmbeddedBroker::kill);
    assertThat(kafka.brokers()).noneMatch(EmbeddedBroker::isRunning);
    assertThatThrownBy(
            () -> new Socket("localhost", Integer.parseInt(servers.replaceAll(".*:", ""))).close())
        .isInstanceOf(ConnectException.class);
    kafka.brokers().forEach(EmbeddedBroker::restart);
    write(producer, "milk");

    assertThat(kafka.bootstrapServers()).isEqualTo(servers);
    assertThat(storedValues()).containsExactly("tea", "milk");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void anotherBrokerLeadsAsSoonAsTheLeaderHasEnded(boolean isKilled) {
    start(cluster(3));
    var producer = producer();
    write(producer, "tea");

    for (int round = 0; round < 4; round++) {
      EmbeddedBroker leader = kafka.leaderOf("orders", 0);
      (isKilled ? (Runnable) leader::kill : (Runnable) leader::stop).run();
      assertThat(kafka.leaderOf("orders", 0)).isNotEqualTo(leader);
      write(producer, "milk");
      leader.restart();
      kafka.awaitInSync("orders");
    }

    assertThat(storedValues()).containsExactly("tea", "milk", "milk", "milk", "milk");
  }

  @Test
  void aPowerFailureLosesUnflushedRecords() {
    start(cluster(1).topic("synced", 1, Map.of("flush.messages", "1")));
    var producer = producer();
    write(producer, "tea");
    kafka.broker(1).restart();
    write(producer, "milk");
    assertThat(producer.send(new ProducerRecord<>("synced", "sugar")))
        .succeedsWithin(Duration.ofSeconds(30));

    kafka.broker(1).killAndLoseUnsynced();
    kafka.broker(1).restart();

    assertThat(storedValues()).containsExactly("tea");
    assertThat(kafka.records("synced")).hasSize(1);
  }

  @Test
  void aPowerFailureOfOneReplicaLosesNothing() {
    start(cluster(3));
    write(producer(), "tea");

    kafka.broker(1).killAndLoseUnsynced();
    kafka.broker(1).restart();
    kafka.moveLeader("orders", 0, 1);

    assertThat(storedValues()).containsExactly("tea");
  }

  @Test
  void aRecordThatOnlyADeadLeaderHeldIsTruncated() {
    start(cluster(3));
    EmbeddedBroker leader = kafka.leaderOf("orders", 0);
    List<EmbeddedBroker> followers = followers();
    followers.forEach(EmbeddedBroker::stall);
    write(nonRetryingProducer("acks=1"), "lost");
    assertThatThrownBy(() -> kafka.awaitInSync("orders", SHORT_TIMEOUT))
        .hasMessageContaining("offsets 0 to 1, replicated up to 0");

    leader.kill();
    followers.forEach(EmbeddedBroker::resume);
    write(producer(), "kept");
    leader.restart();
    kafka.moveLeader("orders", 0, leader.id());

    assertThat(storedValues()).containsExactly("kept");
  }

  @Test
  void aStalledFollowerLeavesTheIsrAndComesBack() throws Exception {
    start(
        cluster(3)
            .setting("replica.lag.time.max.ms", "500")
            .setting("replica.fetch.wait.max.ms", "50"));
    kafka.broker(3).stall();

    write(producer(), "tea");
    assertThat(describeFirstPartition("orders").isr()).extracting(Node::id).doesNotContain(3);

    kafka.broker(3).resume();
    kafka.awaitInSync("orders");
    assertThat(describeFirstPartition("orders").isr()).hasSize(3);
  }

  @Test
  void aCutLinkHoldsUpWritesUntilItIsHealed() {
    start(cluster(3));
    var producer = producer();
    write(producer, "tea");

    kafka.cutLink(1, 2);
    var held = send(producer, "milk");
    eventually().until(() -> kafka.describe().contains("offsets 0 to 2, replicated up to 1"));
    assertThat(held).isNotDone();
    assertThat(kafka.describe()).contains("cut off from [2]");

    kafka.healLink(2, 1);
    assertThat(held).succeedsWithin(Duration.ofSeconds(30));
  }

  @Test
  void aPausedBrokerAnswersNothingUntilItIsResumed() {
    start(cluster(1));
    var producer = producer();
    write(producer, "tea");

    kafka.broker(1).pause();
    var held = send(producer, "milk");
    assertThatThrownBy(() -> held.get(200, MILLISECONDS)).isInstanceOf(TimeoutException.class);

    kafka.broker(1).resume();
    assertThat(held).succeedsWithin(Duration.ofSeconds(30));
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aLongPauseCostsABrokerItsLeaderships(boolean isThenKilled) {
    start(cluster(3).setting("zookeeper.session.timeout.ms", "600000"));
    var producer = producer("request.timeout.ms=300");
    write(producer, "tea");
    EmbeddedBroker leader = kafka.leaderOf("orders", 0);

    leader.pause();
    assertThat(kafka.leaderOf("orders", 0)).isEqualTo(leader);
    kafka.advanceClock(Duration.ofMinutes(10));
    assertThat(kafka.leaderOf("orders", 0)).isNotEqualTo(leader);
    write(producer, "milk");

    if (isThenKilled) {
      leader.kill();
      leader.restart();
    } else {
      leader.resume();
    }
    kafka.moveLeader("orders", 0, leader.id());
    assertThat(storedValues()).containsExactly("tea", "milk");
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3})
  void aDeadLeaderIsReplacedWhicheverOtherBrokerIsPaused(int paused) {
    start(cluster(3).setting("zookeeper.session.timeout.ms", "600000"));
    int doomed = paused % 3 + 1;
    kafka.moveLeader("orders", 0, doomed);

    kafka.broker(paused).pause();
    kafka.broker(doomed).kill();

    assertThat(kafka.leaderOf("orders", 0).isRunning()).isTrue();
    kafka.broker(paused).resume();
    write(producer(), "tea");
  }

  @Test
  void aLeaderMovesWhileAFollowerIsStalled() {
    start(cluster(3).setting("replica.lag.time.max.ms", "600000"));
    write(producer(), "tea");
    kafka.broker(3).stall();

    kafka.moveLeader("orders", 0, 2);

    assertThat(kafka.leaderOf("orders", 0).id()).isEqualTo(2);
  }

  @Test
  void aProducerThatStartsOnAFullDiskGetsAStorageError() {
    start(cluster(1));
    kafka.broker(1).fillDisk();

    assertThatThrownBy(send(producer("retries=1"), "lost")::get)
        .hasCauseInstanceOf(KafkaStorageException.class);
  }

  @Test
  void aLeaderMovesEvenToABrokerWithNoReplica() throws Exception {
    start(cluster(4));
    write(producer(), "tea");

    for (int id : List.of(2, 2, 4, 1)) {
      kafka.moveLeader("orders", 0, id);
      assertThat(describeFirstPartition("orders").leader().id()).isEqualTo(id);
      assertThat(describeFirstPartition("orders").replicas()).hasSize(3);
      assertThat(storedValues()).containsExactly("tea");
    }
    kafka.broker(2).kill();
    assertThatIllegalStateException()
        .isThrownBy(() -> kafka.moveLeader("orders", 0, 2))
        .withMessageContaining("down");
  }

  @Test
  void coordinatorsKeepTheirStateWhenTheyMove() throws Exception {
    start(cluster(3));
    var producer = producer("transactional.id=till");
    var consumer = member("billing");
    producer.initTransactions();

    for (int id = 1; id <= 3; id++) {
      producer.beginTransaction();
      write(producer, "tea");
      kafka.moveTransactionCoordinator("till", id);
      producer.commitTransaction();
      read(consumer, 1);
      consumer.commitSync();
      kafka.moveCoordinator("billing", id);

      kafka.awaitCaughtUp("billing", "orders");
      assertThat(kafka.coordinatorOf("billing").id()).isEqualTo(id);
      assertThat(kafka.transactionCoordinatorOf("till").id()).isEqualTo(id);
      assertThat(
              admin()
                  .describeConsumerGroups(List.of("billing"))
                  .all()
                  .get()
                  .get("billing")
                  .coordinator()
                  .id())
          .isEqualTo(id);
      assertThat(
              admin().describeTransactions(List.of("till")).all().get().get("till").coordinatorId())
          .isEqualTo(id);
    }
  }

  @Test
  void aFullDiskRejectsWritesUntilItIsFreed() {
    start(cluster(1));
    var producer = nonRetryingProducer();
    write(producer, "tea");

    kafka.broker(1).fillDisk();
    assertThatThrownBy(send(producer, "lost")::get).hasCauseInstanceOf(KafkaStorageException.class);
    kafka.broker(1).freeDisk();
    write(producer, "milk");

    assertThat(storedValues()).containsExactly("tea", "milk");
  }
}
