package dev.odradek.integration.browser;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;

/**
 * Opens each page of the console, empty and full, wide and narrow, and leaves screenshots in {@code
 * target/screenshots}.
 */
class EveryPageTest extends BrowserTestBase {
  private static final Path SCREENSHOTS = Path.of("target", "screenshots");

  private void visit(String name, String view, String... expected) throws IOException {
    browser.resize(1280, 800, false);
    browser.open(view).awaitText(expected).screenshot(SCREENSHOTS.resolve(name + ".png"));
    browser.resize(390, 800, true);
    eventually()
        .untilAsserted(
            () ->
                assertThat(browser.run("return document.documentElement.scrollWidth <= innerWidth"))
                    .as(view)
                    .isEqualTo(true));
    browser.screenshot(SCREENSHOTS.resolve(name + "-narrow.png"));
  }

  @Test
  void anEmptyClusterSaysWhatToDoNext() throws IOException {
    visit("empty-overview", "/", "Ready for its first record");
    visit("empty-topics", "/topics", "No topics yet");
    visit("empty-groups", "/groups", "No groups yet");
    visit("empty-clients", "/clients", "Nobody has connected");
    visit("empty-refusals", "/clients/refusals", "No refusal has been noted");
    visit("empty-absent", "/topics/orders", "There is no topic 'orders'");
    web.call("POST /topics {'topic':'orders'}");
    visit("empty-records", "/topics/orders", "This topic is empty");
    visit("empty-partitions", "/topics/orders/partitions", "High watermark");
  }

  @Test
  void aBusyClusterFitsEveryPage() throws Exception {
    KafkaProducer<String, String> producer = createTopicsAndRecords();
    KafkaConsumer<String, String> member = member("billing", "billing-1", "orders");
    member("audit", "auditor", "orders").close();

    keepBusy("/", 36, producer, member);
    visit("overview", "/", "Healthy", "1,000");
    keepBusy("/groups/billing", 20, producer, member);
    visit("group", "/groups/billing", "rebalanced");
    visit("members", "/groups/billing?show=members", "Assignment");
    visit("groups", "/groups", "audit");
    visit("topics", "/topics", "1–50 of 1,000");
    visit("records", "/topics/orders", "customer-");
    visit("large-records", "/topics/catalogue", "1 MB");
    visit("large-record", "/topics/catalogue/records/0/0", "\"name\": \"item-0\"");
    visit("settings", "/topics/orders/settings", "retention.ms");
    visit("clients", "/clients", "apache-kafka-java");
    visit("refusals", "/clients/refusals", "MESSAGE_TOO_LARGE");
    JsonNode rejected =
        web.call("GET /refusals").get("refusals").findParents("clientId").stream()
            .filter(each -> each.toString().contains("TOO_LARGE"))
            .findAny()
            .orElseThrow();
    visit(
        "client",
        "/clients/" + rejected.get("broker") + "/" + rejected.get("connection"),
        "Latest requests");

    web.call("POST /test/brokers/3/stall");
    order(producer(Map.of("acks", "1")), 9000);
    visit("partitions", "/topics/orders/partitions", "End offsets");
    web.call("POST /test/brokers/3/kill");
    visit("unhealthy", "/", "Broker 3 is down");
    browser.resize(1280, 800, true);
    browser.open("/topics/orders").click("Produce").screenshot(SCREENSHOTS.resolve("produce.png"));
  }

  private KafkaProducer<String, String> createTopicsAndRecords() throws Exception {
    List<NewTopic> topics =
        new ArrayList<>(
            List.of(new NewTopic("orders", 4, (short) 3), new NewTopic("catalogue", 1, (short) 3)));
    IntStream.range(0, 998)
        .forEach(i -> topics.add(new NewTopic("tenant-%03d.events".formatted(i), 1, (short) 1)));
    closeLater(Admin.create(Map.of("bootstrap.servers", address())))
        .createTopics(topics)
        .all()
        .get();
    var producer = producer(Map.of("client.id", "checkout", "max.request.size", 4 << 20));
    String items =
        IntStream.range(0, 30_760)
            .mapToObj(i -> "{\"name\":\"item-%d\",\"stock\":%d}".formatted(i, i % 90))
            .collect(joining(",", "[", "]"));
    producer.send(new ProducerRecord<>("catalogue", "all", items)).get();
    assertThatThrownBy(
            producer.send(new ProducerRecord<>("catalogue", "twice", items + items))::get)
        .hasMessageContaining("TooLarge");
    order(producer, 100);
    return producer;
  }

  private static void order(KafkaProducer<String, String> producer, int count) {
    for (int i = 0; i < count; i++) {
      String order =
          "{\"order\":%d,\"item\":\"%s\",\"quantity\":%d}"
              .formatted(
                  70_000 + i, List.of("tea", "coffee", "café", "mate").get(i % 4), 1 + i % 3);
      producer.send(new ProducerRecord<>("orders", "customer-" + i % 97, order));
    }
    producer.flush();
  }

  /** Produces and consumes for a while, so that the charts have something to show. */
  private void keepBusy(
      String view,
      int seconds,
      KafkaProducer<String, String> producer,
      KafkaConsumer<String, String> member) {
    browser.resize(1280, 800, false);
    browser.open(view);
    var round = new AtomicInteger();
    eventually()
        .pollInterval(Duration.ofMillis(500))
        .until(
            () -> {
              order(producer, (int) (500 + 300 * Math.sin(round.get() / 5.0)));
              take(member, 150);
              return round.incrementAndGet() == 2 * seconds;
            });
  }
}
