package dev.odradek.integration.cluster;

import static dev.odradek.protocol.ErrorCode.NONE;
import static dev.odradek.protocol.ErrorCode.NOT_LEADER_OR_FOLLOWER;
import static dev.odradek.protocol.ErrorCode.REQUEST_TIMED_OUT;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.odradek.compat.TestBatch;
import dev.odradek.compat.WireTopic;
import dev.odradek.integration.HttpApiClient;
import dev.odradek.platform.FaultyTcpProxy;
import dev.odradek.protocol.message.CreateTopicsResponse;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("slow")
class ZooKeeperOutageTest extends ZooKeeperTestBase {
  @Test
  void withZooKeeperDownLeadersGoOnAndChangesAreRejected() throws Exception {
    startBrokers(2);
    WireTopic orders = newTopicOn(List.of(1, 2)).append("a");

    zookeeper.close();

    long producer = orders.newProducerId();
    assertThat(orders.produce(TestBatch.of("b").withProducer(producer, 0, 0)).errorCode())
        .isEqualTo(NONE);
    assertThat(orders.values()).containsExactly("a", "b");
    assertThat(partition().leaderId()).isEqualTo(1);
    assertThat(
            connect()
                .send(WireTopic.createRequest("later", 1))
                .receive(CreateTopicsResponse.class)
                .topics()
                .get(0)
                .errorMessage())
        .contains("cannot be reached");
    zookeeper.start();
    eventually().ignoreExceptions().untilAsserted(() -> WireTopic.create(connect(), "later", 1));
  }

  @Test
  void withZooKeeperDownABrokerIsHealthyAndSaysThatItsMetadataIsStale() throws Exception {
    config.put("http.listener", "localhost:0");
    start(1);
    var web = new HttpApiClient(brokers.get(1).consoleUri().orElseThrow());
    assertThat(web.page("/metrics")).contains("odradek_metadata_stale 0.0");

    zookeeper.close();

    eventually().until(() -> web.page("/metrics").contains("odradek_metadata_stale 1.0"));
    assertThat(web.send("GET", "/health", "").statusCode()).isEqualTo(200);
    zookeeper.start();
    eventually().until(() -> web.page("/metrics").contains("odradek_metadata_stale 0.0"));
  }

  @Test
  void afterTheirSessionsExpireAllRegisterAgainAndHearOfChanges() {
    startBrokers(3);
    WireTopic orders = newTopicOn(List.of(1, 2, 3)).append("a");
    int epoch = tree().read("/brokers/epochs/3").version();

    zookeeper.expireAllSessions();

    eventually()
        .ignoreExceptions()
        .until(
            () ->
                tree().read("/brokers/epochs/3").version() > epoch
                    && tree().children("/brokers/ids").size() == 3
                    && tree().read("/controller") != null);
    awaitIsr(1, 2, 3);
    assertThat(atLeader(partition().leaderId(), orders).append("b").values())
        .containsExactly("a", "b");
  }

  @Test
  void aLeaderCutOffFromZooKeeperAcknowledgesNothingAndFailsWaitingProducesOnceItReconnects()
      throws IOException {
    start(2);
    start(3);
    config.put("zookeeper.session.timeout.ms", "3000");
    start(1);
    WireTopic orders = newTopicOn(List.of(1, 2, 3));
    long producer = orders.newProducerId();
    orders.produce(TestBatch.of("a").withProducer(producer, 0, 0));

    proxies.get(1).dropTraffic();
    WireTopic newLeader = atLeader(2, orders);
    newLeader.produce(TestBatch.of("b").withProducer(producer, 0, 1));
    WireTopic misled = orders.over(connect(1));
    assertThat(
            misled
                .produce(
                    misled
                        .produceRequest(TestBatch.of("next").withProducer(producer, 0, 2))
                        .timeoutMs(100),
                    9)
                .errorCode())
        .as("an error on which a producer keeps its sequence")
        .isEqualTo(REQUEST_TIMED_OUT);
    eventually().until(() -> described(3, topic).partitions().get(0).leaderId() == 2);
    orders.wire().send(orders.produceRequest(TestBatch.of("doomed")));
    eventually()
        .until(
            () ->
                Files.readString(partitionDir(1).resolve("00000000000000000000.log"), ISO_8859_1)
                    .contains("doomed"));
    newLeader.append("c");
    assertThat(orders.wire().hasResponse()).isFalse();
    proxies.get(1).restoreTraffic();

    var answer = orders.produced().get(0);
    assertThat(List.of(answer.errorCode(), answer.currentLeader().leaderId()))
        .containsExactly(NOT_LEADER_OR_FOLLOWER, 2);
    awaitIsr(1, 2, 3);
    stop(2);
    assertThat(atLeader(1, orders).values()).containsExactly("a", "b", "c");
  }

  @Test
  void writesOfTopicsProducerIdsAndTheIsrSurviveTheLossOfTheirResponses() {
    start(1);
    FaultyTcpProxy proxy = proxies.get(1);
    start(2);

    proxy.dropResponseTo("adding_replicas");
    WireTopic orders = newTopicOn(List.of(1, 2)).append("a");
    proxy.dropResponseTo("block_end");
    assertThat(Stream.generate(orders::newProducerId).limit(1001)).doesNotHaveDuplicates();
    stop(2);
    proxy.dropResponseTo("\"isr\":[1,2]");
    start(2);

    awaitIsr(1, 2);
    assertThat(orders.append("b").values()).containsExactly("a", "b");
    assertThat(proxy.droppedResponses()).isEqualTo(3);
  }

  @Test
  void aStopThatZooKeeperNeverHeardOfLeavesNoCleanShutdownFile() throws Exception {
    startBrokers(3);
    newTopicOn(List.of(1, 2, 3)).append("a");
    stop(3);

    zookeeper.close();
    stop(2);

    assertThat(logDirOf(3).resolve("clean-stop")).exists();
    assertThat(logDirOf(2).resolve("clean-stop")).doesNotExist();
    zookeeper.start();
  }
}
