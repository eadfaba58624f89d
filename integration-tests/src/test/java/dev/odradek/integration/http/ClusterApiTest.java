package dev.odradek.integration.http;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.odradek.compat.BrokerTestBase;
import dev.odradek.compat.TestBatch;
import dev.odradek.compat.WireClassicMember;
import dev.odradek.compat.WireClient;
import dev.odradek.compat.WireShareMember;
import dev.odradek.compat.WireStreamsMember;
import dev.odradek.compat.WireTopic;
import dev.odradek.integration.HttpApiClient;
import dev.odradek.protocol.Uuid;
import dev.odradek.protocol.message.MetadataRequest;
import dev.odradek.protocol.message.MetadataResponse;
import dev.odradek.protocol.message.ProduceResponse;
import dev.odradek.server.broker.ServerProcess;
import dev.odradek.server.lab.control.TestControlServer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Tests the HTTP API of one broker in a cluster of three with test controls. */
class ClusterApiTest extends BrokerTestBase {
  @TempDir Path dir;
  private ServerProcess serverProcess;
  private HttpApiClient web;

  @BeforeEach
  void start() {
    serverProcess =
        closeLater(
            TestControlServer.open(
                Map.of(
                    "log.dirs",
                    dir.toString(),
                    "listeners",
                    "PLAINTEXT://localhost:0",
                    "http.listener",
                    "localhost:0"),
                3));
    web = new HttpApiClient(serverProcess.consoleUri().orElseThrow());
  }

  @Override
  protected String address() {
    return "localhost:" + serverProcess.brokers().get(2).port();
  }

  @Test
  void everyOperationDoesWhatItIsDescribedToDo() {
    makeAndFillATopic();
    followAGroup();
    failAClientsRequests();
    breakBrokers();
    web.call("POST /test/clock {'advanceMs':60000}");
    web.call("POST /test/topics/orders/compact");
    assertThat(
            HttpApiClient.each(
                web.call("GET /topics/orders/records").get("records"), "/value/text"))
        .containsExactly("c");
    web.call("DELETE /topics/orders");

    assertThat(web.call("GET /topics").get("total").asInt()).isZero();
    web.call("DELETE /groups/team%2Fa");
    web.call(404, "GET /groups/team%2Fa");
    resetAfterChaos();
    assertThat(web.untriedOperations())
        .containsExactly("GET /topics/{topic}/export"); // Its response is no JSON document.
  }

  private void resetAfterChaos() {
    web.call("POST /topics {'topic':'scratch','partitions':1}");
    web.call("POST /test/rules {'effect':'disconnect','api':'fetch'}");
    assertThat(HttpApiClient.each(web.call("GET /test/rules").get("rules"), "/isActive"))
        .containsExactly("false", "true");
    assertThat(HttpApiClient.each(web.call("DELETE /test/rules").get("rules"), "/isActive"))
        .containsExactly("false", "false");
    assertThat(web.call("GET /test/rules").get("rules")).isEmpty();

    assertThat(web.call("POST /test/chaos {'seed':7}").get("isRunning").asBoolean()).isTrue();
    eventually().until(() -> !web.call("GET /test/chaos").get("steps").isEmpty());
    JsonNode stopped = web.call("DELETE /test/chaos");
    assertThat(stopped.get("seed").asInt()).isEqualTo(7);
    assertThat(stopped.get("isRunning").asBoolean()).isFalse();
    assertThat(web.call("POST /test/chaos").get("seed").isNumber()).isTrue();

    web.call("POST /test/rules {'effect':'disconnect','api':'fetch'}");
    web.call("POST /test/reset");
    assertThat(web.call("GET /topics").get("total").asInt()).isZero();
    assertThat(web.call("GET /groups").get("groups")).isEmpty();
    assertThat(web.call("GET /test/rules").get("rules")).isEmpty();
    assertThat(web.call("GET /test/chaos").get("isRunning").asBoolean()).isFalse();
  }

  private void makeAndFillATopic() {
    web.call(
        "POST /topics {'topic':'orders','partitions':1,'settings':{'retention.ms':'5000000'}}");
    web.call(
        "PATCH /topics/orders/settings {'set':{'cleanup.policy':'compact'},'reset':['retention.ms']}");
    assertThat(web.call("GET /topics/orders/settings").get("settings").findParents("name"))
        .filteredOn(entry -> entry.get("isOwn").asBoolean())
        .extracting(entry -> entry.get("value").asText())
        .containsExactly("compact");
    web.call("POST /test/leaders {'topic':'orders','partition':0,'broker':2}");
    Stream.of("a", "b", "c")
        .forEach(
            value -> web.call("POST /topics/orders/records {'key':'k','value':'" + value + "'}"));
    web.call("POST /test/waits {'until':'records','topic':'orders','count':3}");

    assertThat(web.call("GET /topics/orders/records/0/1").at("/value/text").asText())
        .isEqualTo("b");
    assertThat(web.call("GET /topics?search=ORD").at("/topics/0/offsets").asInt()).isEqualTo(3);
    assertThat(
            HttpApiClient.each(
                web.call("GET /topics/orders").at("/partitions/0/replicas"), "/endOffset"))
        .containsExactly("3", "3", "3");
    assertThat(HttpApiClient.each(web.call("GET /cluster").get("brokers"), "/vitals/recordsIn"))
        .containsExactly("0", "3", "0");
  }

  private void followAGroup() {
    web.call("POST /test/leaders {'group':'team/a','broker':3}");
    Map<String, Object> config =
        Map.of(
            "bootstrap.servers",
            address(),
            "group.id",
            "team/a",
            "client.id",
            "reader",
            "auto.offset.reset",
            "earliest");
    try (var consumer =
        new KafkaConsumer<>(config, new StringDeserializer(), new StringDeserializer())) {
      consumer.subscribe(List.of("orders"));
      eventually().until(() -> !consumer.poll(Duration.ofMillis(100)).isEmpty());
      consumer.commitSync();
      JsonNode team = web.call("GET /groups/team%2Fa");
      assertThat(team.at("/members/0/assignment/0/topic").asText()).isEqualTo("orders");
      assertThat(team.at("/lastRebalance/cause").asText()).matches("member 'reader-.*' joined");
      assertThat(
              web.errorMessage(
                  409, "POST /groups/team%2Fa/offsets {'topic':'orders','to':'earliest'}"))
          .contains("Stop them first");
    }
    assertThat(web.call("GET /groups/team%2Fa").at("/lastRebalance/cause").asText())
        .contains("left, saying 'the consumer is being closed'");
    Map.of(
            "'earliest'",
            3,
            "'offset','value':1",
            2,
            "'offset','value':9",
            0,
            "'timestamp','value':0",
            3,
            "'latest'",
            0)
        .forEach(
            (target, lag) -> {
              web.call("POST /groups/team%2Fa/offsets {'topic':'orders','to':" + target + "}");
              assertThat(web.call("GET /groups").at("/groups/0/lag").asInt())
                  .as(target)
                  .isEqualTo(lag);
            });
  }

  private void failAClientsRequests() {
    String rule =
        "/test/rules/"
            + web.call(
                    "POST /test/rules {'effect':'fail','error':'NOT_ENOUGH_REPLICAS','api':'produce','topic':'orders'}")
                .get("rule");
    var orders = new WireTopic(connect(2), "orders", Uuid.ZERO);
    Stream.of(1, 2)
        .forEach(attempt -> orders.produce(orders.produceRequest(TestBatch.of("x")), 12));

    assertThat(web.call("GET " + rule).get("hits").asInt()).isEqualTo(2);
    web.call("DELETE " + rule);
    JsonNode rejected = web.call("GET /refusals").at("/refusals/0");
    assertThat(rejected.get("times").asInt()).isEqualTo(2);
    assertThat(rejected.at("/request/summary").asText()).isEqualTo("Write records: orders-0");
    assertThat(rejected.at("/request/explanation").asText()).contains("min.insync.replicas");
    assertThat(
            HttpApiClient.each(
                web.call("GET /clients/2/" + rejected.get("connection")).get("recent"), "/error"))
        .containsOnly("NOT_ENOUGH_REPLICAS");
    assertThat(
            HttpApiClient.each(web.call("GET /clients?search=reader").get("clients"), "/library"))
        .isNotEmpty()
        .allMatch(name -> name.startsWith("apache-kafka-java "));
    assertThat(web.call("GET /test/report").get("text").asText()).contains("2 hits, ended");
  }

  private void breakBrokers() {
    web.call("POST /test/links {'broker':1,'other':2,'isCut':true}");
    assertThat(HttpApiClient.each(web.call("GET /cluster").get("brokers"), "/status"))
        .containsExactly("up", "silent", "up");
    assertThat(web.call("GET /topics/orders/records").get("isAtEnd").asBoolean()).isFalse();
    assertThat(web.call("GET /groups/team%2Fa").get("summary").has("lag")).isFalse();
    web.call("POST /test/links {'broker':1,'other':2}");
    web.call("POST /test/brokers/1/kill");
    assertThat(web.errorMessage(409, "POST /test/brokers/1/stop")).contains("not running");
    eventually()
        .untilAsserted(
            () ->
                assertThat(web.call("GET /cluster").get("ailments").toString())
                    .contains("Broker 1 is down", "out of sync in 1 partition of orders"));
    assertThat(
            web.errorMessage(
                504, "POST /test/waits {'until':'in-sync','topic':'orders','timeoutMs':10}"))
        .contains("orders-0");
    web.call("POST /test/brokers/1/restart");
    web.call("POST /test/waits {'until':'in-sync','topic':'orders'}");
    assertThat(web.page("/metrics")).contains("odradek_offline_partitions 0.0");
  }

  @Test
  void aShareGroupIsDescribedResetAndDeletedThroughAnotherBroker() {
    web.call("POST /topics {'topic':'orders','partitions':1}");
    web.call("POST /test/leaders {'topic':'orders','partition':0,'broker':2}");
    web.call("POST /test/leaders {'group':'jobs','broker':2}");
    WireClient wire = connect(2);
    var id =
        wire.send(
                new MetadataRequest()
                    .topics(List.of(new MetadataRequest.MetadataRequestTopic().name("orders"))))
            .receive(MetadataResponse.class)
            .topics()
            .get(0)
            .topicId();
    var member = new WireShareMember(new WireTopic(wire, "orders", id), "jobs").join();
    eventually()
        .until(
            () ->
                member.fetch(1).isEmpty()
                    && web.call("GET /groups/jobs").at("/partitions/0").has("startOffset"));
    member.topic.append("a", "b", "c");
    assertThat(member.acquire(3)).isEqualTo("0-2#1");
    member.acknowledge(
        0, 2, WireShareMember.ACCEPT, WireShareMember.RELEASE, WireShareMember.ACCEPT);
    web.call("POST /test/leaders {'group':'jobs','broker':3}");

    JsonNode jobs =
        eventually()
            .until(() -> web.call("GET /groups/jobs"), each -> each.get("summary").has("lag"));
    assertThat(jobs.get("summary").toString())
        .isEqualTo(
            "{'id':'jobs','coordinator':3,'state':'Stable','protocol':'share','members':1,'topics':['orders'],'lag':1}"
                .replace('\'', '"'));
    assertThat(jobs.at("/members/0/assignment/0/topic").asText()).isEqualTo("orders");
    assertThat(jobs.at("/partitions/0").toString())
        .isEqualTo(
            "{'topic':'orders','partition':0,'startOffset':1,'highWatermark':3,'lag':1}"
                .replace('\'', '"'));
    String reset = "POST /groups/jobs/offsets {'topic':'orders','to':'earliest'}";
    assertThat(List.of(reset, "DELETE /groups/jobs"))
        .allSatisfy(line -> assertThat(web.errorMessage(409, line)).contains("Stop them first"));

    web.call("POST /test/clock {'advanceMs':60000}");
    web.call(reset);
    assertThat(web.call("GET /groups").at("/groups/0/lag").asInt()).isEqualTo(3);
    web.call("DELETE /groups/jobs");
    assertThat(web.call("GET /groups").get("groups")).isEmpty();
    web.call(404, "DELETE /groups/jobs");
  }

  @Test
  void aStreamsGroupIsDescribedResetAndDeletedThroughAnotherBroker() {
    web.call("POST /topics {'topic':'orders','partitions':1}");
    web.call("POST /topics/orders/records {'value':'tea'}");
    web.call("POST /test/leaders {'group':'app','broker':3}");
    var member =
        new WireStreamsMember(
            new WireClassicMember(connect(3), "app"), WireStreamsMember.reading("0", "orders"));
    member.member.findCoordinator();
    WireStreamsMember.settle(member.join().awaitActive(1));

    JsonNode app = web.call("GET /groups/app");
    assertThat(app.at("/summary/protocol").asText()).isEqualTo("streams");
    assertThat(app.at("/summary/state").asText()).isEqualTo("Stable");
    assertThat(app.at("/members/0/tasks").toString())
        .isEqualTo("[{'role':'active','subtopology':'0','partitions':[0]}]".replace('\'', '"'));
    assertThat(app.at("/partitions/0/member").asText()).isEqualTo(member.member.id);
    String reset = "POST /groups/app/offsets {'topic':'orders','to':'earliest'}";
    assertThat(List.of(reset, "DELETE /groups/app"))
        .allSatisfy(line -> assertThat(web.errorMessage(409, line)).contains("Stop them first"));

    member.leave();
    web.call(reset);
    assertThat(web.call("GET /groups").at("/groups/0/lag").asInt()).isEqualTo(1);
    web.call("POST /test/leaders {'group':'app','broker':1}");
    eventually()
        .until(
            () ->
                web.page("/metrics")
                    .contains("odradek_groups{state=\"Empty\",type=\"streams\"} 1.0"));
    web.call("POST /test/leaders {'group':'app','broker':2}");
    web.call("DELETE /groups/app");
    assertThat(web.call("GET /groups").get("groups")).isEmpty();
  }

  @Test
  void aClientIsShownWithWhatItAskedAndWhyItWasDropped() {
    web.call("POST /topics {'topic':'orders','partitions':2}");
    Stream.of(0, 1)
        .forEach(
            index ->
                web.call(
                    "POST /test/leaders {'topic':'orders','partition':" + index + ",'broker':2}"));
    var orders = new WireTopic(connect(2), "orders", Uuid.ZERO);
    orders.wire().send(orders.produceRequest(TestBatch.of("a"), TestBatch.of("b")), 12);
    orders.wire().receive(ProduceResponse.class);
    orders
        .wire()
        .send(
            new MetadataRequest()
                .topics(List.of(new MetadataRequest.MetadataRequestTopic().name("orders"))))
        .receive(MetadataResponse.class);

    web.call("POST /test/rules {'effect':'lose-reply','api':'produce','topic':'orders'}");
    orders.wire().send(orders.produceRequest(TestBatch.of("c")), 12);

    JsonNode dropped =
        eventually()
            .until(
                () -> web.call("GET /clients").findParents("closedBecause"),
                found -> !found.isEmpty())
            .get(0);
    assertThat(dropped.get("closedBecause").asText()).isEqualTo("a test control cut it");
    assertThat(
            HttpApiClient.each(
                web.call("GET /clients/2/" + dropped.get("id")).get("recent"), "/summary"))
        .contains("Ask for brokers and topics: orders", "Write records: orders-1 and others");
  }

  @Test
  void theMetricsThatAlertsUseFollowABrokersDeathAndReturn() {
    web.call("POST /topics {'topic':'single','partitions':3,'replicas':1}");
    web.call("POST /topics {'topic':'orders','partitions':1}");
    web.call("POST /test/leaders {'topic':'orders','partition':0,'broker':1}");

    web.call("POST /test/brokers/2/kill");
    eventually().until(() -> metric("offline_partitions") == 1);
    eventually()
        .until(() -> metric("under_replicated_partitions") > 0 && metric("isr_shrinks_total") > 0);
    assertThat(metric("isr_expansions_total")).isZero();

    web.call("POST /test/brokers/2/restart");
    eventually()
        .until(() -> metric("offline_partitions") + metric("under_replicated_partitions") == 0);
    assertThat(metric("isr_expansions_total")).isPositive();
  }

  private double metric(String name) {
    return web.page("/metrics")
        .lines()
        .filter(line -> line.startsWith("odradek_" + name + " "))
        .mapToDouble(line -> Double.parseDouble(line.substring(line.indexOf(' '))))
        .findAny()
        .orElseThrow();
  }

  @Test
  void theControlsOutliveEveryBroker() {
    web.call("GET /cluster");
    Stream.of(1, 2, 3).forEach(id -> web.call("POST /test/brokers/" + id + "/stop"));

    assertThat(web.send("GET", "/health", "").statusCode()).isEqualTo(503);
    assertThat(web.errorMessage(503, "GET /cluster")).contains("Every broker is down");
    web.call("POST /test/brokers/3/restart");
    assertThat(web.call("GET /cluster").get("askedBroker").asInt()).isEqualTo(3);
  }
}
