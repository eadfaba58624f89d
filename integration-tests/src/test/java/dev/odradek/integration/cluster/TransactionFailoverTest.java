package dev.odradek.integration.cluster;

import static dev.odradek.protocol.ErrorCode.COORDINATOR_LOAD_IN_PROGRESS;
import static dev.odradek.protocol.ErrorCode.NONE;
import static dev.odradek.protocol.ErrorCode.NOT_ENOUGH_REPLICAS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.odradek.compat.ResourceConfigs;
import dev.odradek.compat.TestBatch;
import dev.odradek.compat.WireClassicMember;
import dev.odradek.compat.WireTopic;
import dev.odradek.compat.WireTxnProducer;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TransactionFailoverTest extends LocalClusterTestBase {
  @BeforeEach
  void startThree() {
    config.put("transaction.state.log.num.partitions", "1");
    startCluster(3);
  }

  private int coordinator() {
    return described(brokers.firstKey(), "__transaction_state").partitions().get(0).leaderId();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void theNextCoordinatorCommitsAllThatTheLastWasToldOf(boolean isV2) {
    WireTxnProducer producer = newProducer(isV2);
    int first = coordinator();
    int other = first % 3 + 1;
    WireTopic near = newTopicOn(List.of(first, other));
    WireTopic far =
        WireTopic.create(
            connect(other), WireTopic.createRequest(topic + "-far", List.of(List.of(other))));
    producer.write(near, "a").write(far, "b");

    stop(first);
    reconnect(producer).finish(true);

    assertThat(List.of(atLeader(other, near).lastStableOffset(), far.lastStableOffset()))
        .containsOnly(2L);
  }

  @Test
  void aMarkerWaitsForItsPartitionToComeBack() {
    WireTxnProducer producer = newProducer(true);
    int away = coordinator() % 3 + 1;
    WireTopic orders = newTopicOn(List.of(away));
    producer.write(orders, "a");
    stop(away);

    assertThat(producer.end(true)).isEqualTo(NONE);
    assertThat(producer.describe().transactionState()).isEqualTo("PrepareCommit");
    start(away);

    producer.awaitState("CompleteCommit");
    assertThat(atLeader(away, orders).lastStableOffset()).isEqualTo(2);
  }

  @Test
  @Tag("slow")
  void aWriteThatTheCoordinatorCannotConfirmGetsAnErrorThatProducersRetry() {
    stop(2);
    stop(3);
    WireTxnProducer producer = newProducer(true);
    ResourceConfigs.ofTopic(admin(), "__transaction_state").set("min.insync.replicas=2");
    start(2);
    eventually()
        .until(
            () -> described(1, "__transaction_state").partitions().get(0).isrNodes().size() == 2);
    eventually().until(() -> admin().listPartitionReassignments().reassignments().get().isEmpty());
    stop(2);
    WireTopic orders = newTopicOn(List.of(1));

    var request =
        orders
            .produceRequest(
                TestBatch.of("a").withProducer(producer.id, producer.epoch, 0).inTransaction())
            .transactionalId(producer.transactionalId);

    assertThat(orders.produce(request, 13).errorCode()).isEqualTo(NOT_ENOUGH_REPLICAS);
    assertThat(orders.endOffset()).isZero();

    WireClassicMember member = newMember();
    eventually().until(() -> member.stableOffset(orders).errorCode() == NONE);
    assertThat(producer.sendOffsetOnce(member, orders, 1, 5))
        .isEqualTo(COORDINATOR_LOAD_IN_PROGRESS);
  }
}
