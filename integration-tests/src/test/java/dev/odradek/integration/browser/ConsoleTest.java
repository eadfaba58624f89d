package dev.odradek.integration.browser;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.odradek.compat.ChildProcess;
import dev.odradek.compat.WireClassicMember;
import dev.odradek.compat.WireShareMember;
import dev.odradek.compat.WireStreamsMember;
import dev.odradek.compat.WireTopic;
import dev.odradek.integration.HttpApiClient;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.Keys;

class ConsoleTest extends BrowserTestBase {
  @Test
  void aTopicIsCreatedWrittenToSearchedConfiguredAndDeleted() {
    browser
        .open("/")
        .click("Create a topic")
        .click("Create topic")
        .press("not legal", Keys.ENTER)
        .awaitText("'not legal'")
        .click("Cancel");
    browser
        .click("Create topic")
        .press("orders", Keys.TAB, "2", Keys.ENTER)
        .awaitText("This topic is empty", "Partitions 2");
    for (String drink : List.of("tea", "coffee")) {
      browser
          .click("Produce")
          .press(
              "{\"drink\":\"" + drink + "\",\"id\":12345678901234567890}", Keys.TAB, "from=console")
          .click("Send");
      browser.awaitText("Written to partition", drink);
    }

    browser.press("/", "COFF").awaitText("1 found, of 2 records searched");
    assertThat(browser.text()).doesNotContain("\"tea\"");
    browser
        .type("tbody a", Keys.ENTER)
        .awaitText("\"drink\": \"coffee\", \"id\": 12345678901234567890", "from console");
    browser.type("select", "Hex").awaitText("00000000 7b 22 64");

    browser
        .open("/topics/orders/settings")
        .click("Edit cleanup.policy")
        .type("dialog[open] input", Keys.chord(Keys.CONTROL, "a"), "compact", Keys.ENTER);
    browser
        .awaitText("compact set here")
        .click("Delete")
        .click("Delete it")
        .awaitText("No topics yet");
  }

  @Test
  void aLiveViewShowsRecordsAsTheyComeAndMarksTheAborted() {
    newTopic(1);
    browser.open("/topics/" + topic).click("Live").awaitText("Waiting for records");
    var producer = producer(Map.of("transactional.id", "till"));
    producer.initTransactions();
    producer.beginTransaction();
    producer.send(new ProducerRecord<>(topic, "refund"));
    producer.flush();
    browser.awaitText("undecided refund");
    producer.abortTransaction();

    browser.awaitText("aborted refund");
  }

  @Test
  void theNewestAreShownHoweverLargeAndMoreAreOfferedAsTheyCome() {
    newTopic(2);
    var producer = producer(Map.of("compression.type", "zstd"));
    // The older ones are in the partition that is read last.
    IntStream.range(0, 200)
        .forEach(
            i ->
                producer.send(
                    new ProducerRecord<>(
                        topic,
                        i < 100 ? 1 : 0,
                        System.currentTimeMillis() + i,
                        "key-" + i,
                        "x".repeat(990_000))));
    producer.flush();
    browser.open("/topics/" + topic).awaitText("key-199 ", "key-150 ");

    producer.send(new ProducerRecord<>(topic, "late"));

    browser.click("Show new records").awaitText("late");
  }

  @Test
  void lagFallsAsAMemberReadsAndRisesWithAReset() {
    newTopic(1);
    var producer = producer(Map.of());
    IntStream.range(0, 30).forEach(i -> producer.send(new ProducerRecord<>(topic, "order")));
    producer.flush();
    var member = member("billing", "till", topic);

    browser.open("/groups").click("billing").awaitText("Lag 29 Members 1", "because member 'till-");
    take(member, 20);
    browser.awaitText("Lag 9 Members");
    take(member, 9);
    browser.awaitText("Lag 0 Members");
    member.close();
    browser
        .awaitText("Members 0")
        .click("Reset offsets")
        .click("Reset")
        .awaitText("Lag 30 Members");
  }

  @Test
  void shareAndStreamsGroupsAreShownResetAndDeleted() {
    web.call("POST /test/leaders {'group':'jobs','broker':1}");
    web.call("POST /test/leaders {'group':'app','broker':1}");
    WireTopic orders = newTopic(1);
    web.call("POST /test/leaders {'topic':'" + topic + "','partition':0,'broker':1}");
    var worker = new WireShareMember(orders.append("a", "b"), "jobs").join();
    eventually()
        .until(
            () ->
                worker.fetch(1).isEmpty()
                    && web.call("GET /groups/jobs").get("summary").has("lag"));
    worker.leave();
    var thread =
        new WireStreamsMember(
            new WireClassicMember(connect(), "app"), WireStreamsMember.reading("0", topic));
    WireStreamsMember.settle(thread.join().awaitActive(1));

    browser
        .open("/groups/app?show=members")
        .awaitText("streams sticky", "active tasks of subtopology 0: 0");
    browser
        .open("/groups")
        .click("jobs")
        .awaitText("Lag 0 Members 0", "share simple", "Start offset")
        .click("Reset offsets")
        .click("Reset")
        .awaitText("Lag 2 Members");
    browser.click("Delete").click("Delete it").awaitText("streams");
    assertThat(HttpApiClient.each(web.call("GET /groups").get("groups"), "/id"))
        .containsExactly("app");
  }

  @Test
  void aKilledBrokerLeavesTheIsrAndComesBack() {
    web.call("POST /topics {'topic':'orders'}");
    browser.open("/topics/orders/partitions").awaitText("healthy", "Broker 3");

    web.call("POST /test/brokers/1/kill");
    browser
        .awaitText("1 out", "no answer", "1 under-replicated")
        .click("Overview")
        .awaitText("Broker 1 is down", "2 of 3");

    web.call("POST /test/brokers/1/restart");
    browser.awaitText("Healthy", "3 of 3");
  }

  @Test
  void whatUsersWroteStaysText() {
    String attack =
        "<script>document.title='owned'</script><img src=x onerror=\"document.title='owned'\">";
    newTopic(1);
    var record = new ProducerRecord<>(topic, attack, attack);
    record.headers().add(attack, attack.getBytes(UTF_8));
    producer(Map.of()).send(record);
    member(attack, attack, topic);

    for (String view :
        List.of("/topics/" + topic, "/topics/" + topic + "/records/0/0", "/groups", "/clients")) {
      browser.open(view).awaitText(attack);
      assertThat(browser.run("return document.querySelectorAll('main script, main img').length"))
          .as(view)
          .isEqualTo(0L);
    }
    browser.open("/groups").type("tbody a", Keys.ENTER).click("Members").awaitText(attack + "-");
    assertThat(browser.run("return document.title")).isEqualTo(attack + " · Odradek");
  }

  @Test
  void promtoolFindsNothingWrongWithTheMetrics() throws IOException {
    newTopic(1);
    producer(Map.of()).send(new ProducerRecord<>(topic, "order"));
    List.of("a\"\n\\", "b", "c").forEach(id -> member(id, "till", topic));
    String metrics = web.page("/metrics");

    ChildProcess promtool =
        closeLater(
            new ChildProcess(
                new ProcessBuilder(Browser.onPath("promtool").toString(), "check", "metrics")));

    assertThat(metrics).contains("odradek_group_lag{", "odradek_request_duration_seconds_bucket{");
    assertThat(promtool.type(metrics).succeed()).isEmpty();
  }
}
