package dev.odradek.integration.http;

import static dev.odradek.compat.BrokerTestBase.eventually;
import static dev.odradek.protocol.ErrorCode.NONE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.odradek.compat.TestBatch;
import dev.odradek.compat.WireShareMember;
import dev.odradek.compat.WireTopic;
import dev.odradek.integration.LogCapture;
import dev.odradek.protocol.Uuid;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.NewTopic;
import org.junit.jupiter.api.Test;

class MetricsTest extends HttpTestBase {
  private List<String> lines() {
    return web().page("/metrics").lines().toList();
  }

  @Test
  void requestsRecordsAndLagAreCountedAndNamesStayText() {
    group = "a\"} 1\nforged{b=\"\\";
    WireTopic orders = newTopic(1).append("a", "b", "c");
    orders.fetch(WireTopic.position(0, 99));
    orders.values();
    assertThat(newMember().commit(orders, 1)).isEqualTo(NONE);
    double sizeBytes = orders.batches().stream().mapToInt(batch -> batch.sizeBytes()).sum();

    assertThat(lines())
        .contains(
            "odradek_requests_total{api=\"Produce\"} 3.0",
            "odradek_request_duration_seconds_count{api=\"Produce\"} 3",
            "odradek_request_errors_total{api=\"Fetch\",error=\"OFFSET_OUT_OF_RANGE\"} 1.0",
            "odradek_topic_produced_records_total{topic=\"%s\"} 3.0".formatted(topic),
            "odradek_topic_produced_bytes_total{topic=\"%s\"} %s".formatted(topic, sizeBytes),
            "odradek_topic_fetched_bytes_total{topic=\"%s\"} %s".formatted(topic, 2 * sizeBytes),
            "odradek_log_size_bytes{topic=\"%s\"} %s".formatted(topic, sizeBytes),
            "odradek_group_lag{group=\"a\\\"} 1\\nforged{b=\\\"\\\\\",partition=\"0\",topic=\"%s\"} 2.0"
                .formatted(topic))
        .anyMatch(line -> line.startsWith("jvm_memory_used_bytes"))
        .noneMatch(line -> line.startsWith("forged"));
  }

  @Test
  void shareGroupsHaveSeriesOnlyOnceTheyAreUsed() {
    WireTopic orders = newTopic(1);
    assertThat(lines()).noneMatch(line -> line.contains("odradek_share"));
    var member = new WireShareMember(orders, group).join();
    eventually()
        .until(
            () -> {
              member.send(member.fetchRequest(1).maxWaitMs(0));
              return lines().stream().anyMatch(line -> line.startsWith("odradek_group_lag"));
            });
    orders.append("a", "b", "c", "d");
    assertThat(member.acquire(4)).isEqualTo("0-3#1");
    member.acknowledge(
        0, 2, WireShareMember.ACCEPT, WireShareMember.RELEASE, WireShareMember.REJECT);
    clock.advance(Duration.ofSeconds(30));

    eventually()
        .untilAsserted(
            () ->
                assertThat(lines())
                    .contains(
                        "odradek_groups{state=\"Stable\",type=\"share\"} 1.0",
                        "odradek_share_sessions 1.0",
                        "odradek_share_records_total{event=\"delivered\"} 4.0",
                        "odradek_share_records_total{event=\"accepted\"} 1.0",
                        "odradek_share_records_total{event=\"released\"} 1.0",
                        "odradek_share_records_total{event=\"rejected\"} 1.0",
                        "odradek_share_records_total{event=\"expired\"} 1.0",
                        "odradek_share_records_total{event=\"dead_lettered\"} 0.0",
                        "odradek_group_lag{group=\"%s\",partition=\"0\",topic=\"%s\"} 2.0"
                            .formatted(group, topic)));
  }

  @Test
  void aRetryIsNotCountedAsNewRecords() {
    WireTopic orders = newTopic(1);
    long producer = orders.newProducerId();

    for (int attempt = 0; attempt < 2; attempt++) {
      assertThat(orders.produce(TestBatch.of("a").withProducer(producer, 0, 0)).errorCode())
          .isEqualTo(NONE);
    }

    assertThat(lines())
        .contains("odradek_topic_produced_records_total{topic=\"%s\"} 1.0".formatted(topic));
  }

  @Test
  void aFailedLogDirIsCounted() throws IOException {
    config.put("log.dirs", dir.resolve("first") + "," + dir.resolve("second"));
    newTopic(2);
    assertThat(lines()).contains("odradek_failed_data_folders 0.0");

    Files.move(dir.resolve("second"), dir.resolve("unmounted"));
    clock.advance(Duration.ofSeconds(2));

    eventually().until(() -> lines().contains("odradek_failed_data_folders 1.0"));
  }

  @Test
  void seriesGoWithTheirTopicAndNoneComesOfNamesThatDoNotExist() {
    WireTopic orders = newTopic(1).append("a");
    var absent = new WireTopic(orders.wire(), "absent", Uuid.ZERO);
    absent.produce(absent.produceRequest(TestBatch.of("a")), 12);
    orders.delete();

    assertThat(lines()).noneMatch(line -> line.contains(topic) || line.contains("absent"));
  }

  @Test
  void pastTheLimitTopicsAreOnlyCounted() {
    admin()
        .createTopics(
            IntStream.range(0, 2003).mapToObj(i -> new NewTopic("t" + i, 1, (short) 1)).toList())
        .all()
        .toCompletionStage()
        .toCompletableFuture()
        .join();

    assertThat(lines())
        .contains("odradek_omitted{kind=\"topic\"} 3.0")
        .filteredOn(line -> line.startsWith("odradek_log_size_bytes"))
        .hasSize(2000);
  }

  @Test
  void whenTheyAreOffNoRequestIsCounted() {
    config.put("metrics.enable", "false");
    newTopic(1).append("a");

    assertThat(lines())
        .contains("odradek_connections{listener=\"PLAINTEXT\"} 1.0")
        .noneMatch(line -> line.contains("Produce"));
  }

  @Test
  void theLogHasALineForEachEventAndNoneWhileIdle() {
    LogCapture log = closeLater(new LogCapture());
    group = "a\nFORGED";
    WireTopic orders = newTopic(2);
    newMember().formStableGroup();
    orders.delete();
    int linesBefore = log.linesWith("INFO").size();

    clock.advance(Duration.ofSeconds(1));

    assertThat(log.linesWith(topic))
        .satisfiesExactly(
            line -> assertThat(line).contains("is created"),
            line -> assertThat(line).contains("is deleted"));
    assertThat(log.awaitOne("rebalances").strip()).contains("joined").hasLineCount(1);
    assertThat(log.linesWith("INFO")).hasSize(linesBefore);
  }
}
