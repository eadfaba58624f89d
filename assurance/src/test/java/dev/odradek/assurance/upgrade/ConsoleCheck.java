package dev.odradek.assurance.upgrade;

import static dev.odradek.assurance.faults.ProcessCluster.BROKERS;
import static dev.odradek.compat.BrokerTestBase.eventually;
import static dev.odradek.integration.HttpApiClient.each;
import static dev.odradek.protocol.ErrorCode.INVALID_REQUIRED_ACKS;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.odradek.assurance.faults.ProcessCluster;
import dev.odradek.compat.TestBatch;
import dev.odradek.compat.WireClient;
import dev.odradek.compat.WireTopic;
import dev.odradek.integration.HttpApiClient;
import dev.odradek.protocol.Uuid;
import java.io.IOException;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.awaitility.core.ThrowingRunnable;

/**
 * Checks that the console's HTTP API gives complete responses on every broker of a cluster.
 *
 * <p>The broker that gets an HTTP request queries the others. If one of them does not understand a
 * query, most routes still return 200 and only leave that broker's part out. So this class gives
 * each broker something that only it has (a partition, some groups, a connection and a failed
 * request), and looks for all of it in every broker's responses.
 */
final class ConsoleCheck {
  private static final String TOPIC = "console";
  private static final List<String> BROKER_IDS = BROKERS.stream().map(String::valueOf).toList();

  /** Consecutive names hash to consecutive partitions, so every broker coordinates some of them. */
  private static final List<String> GROUPS =
      IntStream.range(0, 10).mapToObj(index -> "console-" + index).toList();

  private final ProcessCluster cluster;
  private final List<String> values = new ArrayList<>();

  /** Creates the groups, and a topic with one unreplicated partition on each broker. */
  ConsoleCheck(ProcessCluster cluster) throws Exception {
    this.cluster = cluster;
    Map<Integer, List<Integer>> replicas = BROKERS.stream().collect(toMap(id -> id - 1, List::of));
    Map<TopicPartition, OffsetAndMetadata> offsets =
        replicas.keySet().stream()
            .collect(
                toMap(
                    index -> new TopicPartition(TOPIC, index), index -> new OffsetAndMetadata(0)));
    try (Admin admin = Admin.create(Map.of("bootstrap.servers", cluster.addresses()))) {
      admin.createTopics(List.of(new NewTopic(TOPIC, replicas))).all().get();
      for (String group : GROUPS) {
        admin.alterConsumerGroupOffsets(group, offsets).all().get();
      }
    }
  }

  /** Reads and writes through the console of each broker in turn. All of them must be running. */
  void assertCompleteOnEveryBroker() throws IOException {
    List<WireClient> connections = new ArrayList<>();
    try {
      for (String address : cluster.addresses().split(",", -1)) {
        connections.add(new WireClient(address, null));
      }
      connections.forEach(ConsoleCheck::sendFailingRequest);
      BROKERS.forEach(this::assertCompleteOn);
    } finally {
      for (WireClient connection : connections) {
        connection.close();
      }
    }
  }

  private static void sendFailingRequest(WireClient connection) {
    var topic = new WireTopic(connection, TOPIC, Uuid.ZERO);
    var request = topic.produceRequest(TestBatch.of("invalid acks")).acks((short) 5);
    assertThat(topic.produce(request, 9).errorCode()).isEqualTo(INVALID_REQUIRED_ACKS);
  }

  private void assertCompleteOn(int id) {
    HttpApiClient console = consoleOf(id);
    await(id, () -> assertCluster(console, id));
    await(id, () -> assertClients(console));
    await(id, () -> assertGroups(console, 0));

    for (int partition = 0; partition < BROKERS.size(); partition++) {
      String value = "record-" + values.size();
      console.call(
          "POST /topics/%s/records {'partition':%d,'value':'%s'}"
              .formatted(TOPIC, partition, value));
      values.add(value);
    }
    await(id, () -> assertTopic(console));
    await(id, () -> assertRecords(console));
    await(id, () -> assertGroups(console, BROKERS.size()));

    for (String group : GROUPS) {
      console.call("POST /groups/%s/offsets {'topic':'%s','to':'latest'}".formatted(group, TOPIC));
    }
    await(id, () -> assertGroups(console, 0));
  }

  /** Retries a read, because a restarted broker takes a while to lead its partitions again. */
  private static void await(int id, ThrowingRunnable assertion) {
    eventually()
        .alias("a complete response from the console of broker " + id)
        .pollInterval(Duration.ofMillis(500))
        .untilAsserted(assertion);
  }

  /** The credentials are those between the brokers. A cluster without SASL ignores them. */
  private HttpApiClient consoleOf(int id) {
    String url = cluster.nodes().get(id).output().replaceAll("(?s).*Web: +(\\S+).*", "$1");
    return new HttpApiClient(URI.create(url)).as("broker", "secret");
  }

  private static void assertCluster(HttpApiClient console, int id) {
    JsonNode overview = console.call("GET /cluster");
    assertThat(overview.get("askedBroker").asInt()).isEqualTo(id);
    assertThat(overview.get("offline").asInt()).isZero();
    assertThat(each(overview.get("brokers"), "/id")).isEqualTo(BROKER_IDS);
    assertThat(each(overview.get("brokers"), "/status")).containsOnly("up");
    assertThat(overview.get("brokers"))
        .allMatch(broker -> broker.at("/vitals/connections").asInt() > 0);
  }

  private static void assertClients(HttpApiClient console) {
    List<JsonNode> open =
        console
            .call("GET /clients?search=" + WireClient.CLIENT_ID)
            .get("clients")
            .valueStream()
            .filter(client -> client.get("isOpen").asBoolean())
            .toList();
    assertThat(open).map(client -> client.get("broker").asText()).hasSameElementsAs(BROKER_IDS);
    for (JsonNode client : open) {
      JsonNode detail =
          console.call("GET /clients/" + client.get("broker") + "/" + client.get("id"));
      assertThat(each(detail.get("recent"), "/error")).contains(INVALID_REQUIRED_ACKS.name());
    }
    assertThat(console.call("GET /refusals").get("refusals"))
        .filteredOn(failed -> failed.get("clientId").asText().equals(WireClient.CLIENT_ID))
        .map(failed -> failed.get("broker").asText())
        .hasSameElementsAs(BROKER_IDS);
  }

  private static void assertGroups(HttpApiClient console, int lag) {
    JsonNode list = console.call("GET /groups?search=console-");
    assertThat(list.get("isPartial").asBoolean()).as("whether the list is partial").isFalse();
    assertThat(each(list.get("groups"), "/id")).isEqualTo(GROUPS);
    assertThat(each(list.get("groups"), "/coordinator")).hasSameElementsAs(BROKER_IDS);
    assertThat(each(list.get("groups"), "/lag")).containsOnly(String.valueOf(lag));
    for (String group : GROUPS) {
      assertThat(each(console.call("GET /groups/" + group).get("partitions"), "/lag"))
          .hasSize(BROKERS.size())
          .containsOnly(String.valueOf(lag / BROKERS.size()));
    }
  }

  private void assertTopic(HttpApiClient console) {
    assertThat(each(console.call("GET /topics?search=" + TOPIC).get("topics"), "/offsets"))
        .containsExactly(String.valueOf(values.size()));
    JsonNode partitions = console.call("GET /topics/" + TOPIC).get("partitions");
    String endOffset = String.valueOf(values.size() / BROKERS.size());
    assertThat(each(partitions, "/leader")).isEqualTo(BROKER_IDS);
    assertThat(each(partitions, "/highWatermark")).containsOnly(endOffset);
    assertThat(each(partitions, "/replicas/0/endOffset")).containsOnly(endOffset);
  }

  private void assertRecords(HttpApiClient console) {
    JsonNode page = console.call("GET /topics/" + TOPIC + "/records?limit=500");
    assertThat(page.get("unavailable")).isEmpty();
    assertThat(page.get("isAtEnd").asBoolean()).as("whether the page is the last").isTrue();
    assertThat(each(page.get("records"), "/value/text"))
        .containsExactlyInAnyOrderElementsOf(values);
    for (int partition = 0; partition < BROKERS.size(); partition++) {
      JsonNode first = console.call("GET /topics/%s/records/%d/0".formatted(TOPIC, partition));
      assertThat(first.at("/value/text").asText()).isEqualTo(values.get(partition));
    }
  }
}
