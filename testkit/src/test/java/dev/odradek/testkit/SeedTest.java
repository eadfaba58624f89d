package dev.odradek.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.apache.kafka.clients.admin.Admin;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SeedTest {
  @TempDir Path dir;

  private Path file(String name, String... lines) throws IOException {
    return Files.writeString(dir.resolve(name), String.join("\n", lines).replace('\'', '"'));
  }

  private static List<String> values(EmbeddedCluster kafka, String topic) {
    return kafka.records(topic).stream()
        .map(record -> record.partition() + ":" + new String(record.value(), UTF_8))
        .toList();
  }

  @Test
  void aFoldersFilesAreWrittenInTheOrderOfTheirNames() throws IOException {
    file("2.jsonl", "{'topic':'orders','partition':1,'value':'second'}");
    file("1.JSON", "{'topic':'orders','partition':1,'value':'first'}");
    file(".hidden.jsonl", "not JSON");
    file("README.md", "not JSON");

    try (EmbeddedCluster kafka = EmbeddedCluster.builder().brokers(3).seed(dir).start()) {
      assertThat(values(kafka, "orders")).containsExactly("1:first", "1:second");
    }
  }

  @Test
  void recordsWithoutKeyOrPartitionTakeTurnsFromPartitionZero() throws IOException {
    Path seed =
        file("a", "{'topic':'a','value':1}", "{'topic':'a','value':2}", "{'topic':'a','value':3}");

    try (EmbeddedCluster kafka = EmbeddedCluster.builder().topic("a:2").seed(seed).start()) {
      assertThat(values(kafka, "a")).containsExactly("0:1", "0:3", "1:2");
    }
  }

  @Test
  @WithCluster(
      topics = {"plain", "counted:3", "prices:cleanup.policy=compact,delete"},
      partitions = 2,
      seeds = "prices.jsonl")
  void theAnnotationDeclaresTopicsAndFindsASeedOnTheClassPath(EmbeddedCluster kafka)
      throws Exception {
    kafka.compact("prices");

    assertThat(values(kafka, "prices")).containsExactly("1:3");
    try (Admin admin = Admin.create(kafka.clientSettings())) {
      assertThat(
              admin
                  .describeTopics(List.of("plain", "counted", "prices"))
                  .allTopicNames()
                  .get()
                  .values())
          .extracting(topic -> topic.name() + ":" + topic.partitions().size())
          .containsExactlyInAnyOrder("plain:2", "counted:3", "prices:2");
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      value = {
        "a:2 | {'topic':'a','partition':2} | no partition 2",
        "a | {'topic':'a','partition':50000} | at most 10000 partitions",
        "a:max.message.bytes=70 | {'topic':'a','value':'twelve bytes'} | max.message.bytes is 70",
        "a:cleanup.policy=compact | {'topic':'a'} | needs a key",
        "a | {'topic':'a','timestamp':99999999999999} | message.timestamp.after.max.ms",
        "a:message.timestamp.before.max.ms=5 | {'topic':'a','timestamp':1} | before.max.ms",
        "a | {'topic':'__consumer_offsets'} | Only brokers write",
        "a | {'topic':'a b'} | 'a b'",
        "a | {'value':1} | topic is missing",
        "a | {'topic':'a' | on one line"
      })
  void aBadLineStopsTheStartBeforeAnythingIsWritten(String topic, String line, String cause)
      throws Exception {
    Path seed = file("bad.jsonl", "{'topic':'good'}\r", "", line);
    Path data = dir.resolve("data");

    assertThatThrownBy(EmbeddedCluster.builder().dataFolder(data).topic(topic).seed(seed)::start)
        .hasMessageContainingAll("Line 3 ", "bad.jsonl", cause);
    assertThat(data.resolve("good-0")).doesNotExist();
    assertThat(data.resolve("a-0")).doesNotExist();
  }

  @Test
  void aLineAboveTheLimitIsRejected() throws IOException {
    Path seed = file("long.jsonl", "{'topic':'a'}", " ".repeat((16 << 20) + 1));

    assertThatThrownBy(EmbeddedCluster.builder().seed(seed)::start)
        .hasMessageContainingAll("Line 2 ", "16 MiB");
  }

  @Test
  void aRestartWritesNoSeedAgainAlsoOnceRetentionHasRemovedThem() throws IOException {
    Path seed = file("a", "{'topic':'old','value':1,'timestamp':1}", "{'topic':'new','value':2}");
    EmbeddedCluster.Builder builder =
        EmbeddedCluster.builder()
            .dataFolder(dir.resolve("data"))
            .topic("old:retention.ms=3600000")
            .seed(seed);
    try (EmbeddedCluster kafka = builder.start()) {
      assertThat(values(kafka, "old")).containsExactly("0:1");
      kafka.advanceClock(Duration.ofSeconds(1));
    }
    file("a", Files.readString(seed), "{'topic':'new','value':3}", "{'topic':'added','value':4}");

    try (EmbeddedCluster kafka = builder.start()) {
      assertThat(values(kafka, "old")).isEmpty();
      assertThat(values(kafka, "new")).containsExactly("0:2");
      assertThat(values(kafka, "added")).containsExactly("0:4");
    }
  }

  @Test
  void aTopicThatNeverHadARecordIsSeededAtALaterStart() throws IOException {
    EmbeddedCluster.Builder builder =
        EmbeddedCluster.builder().dataFolder(dir.resolve("data")).topic("a:2");
    builder.start().close();

    try (EmbeddedCluster kafka = builder.seed(file("a", "{'topic':'a','value':1}")).start()) {
      assertThat(values(kafka, "a")).containsExactly("0:1");
    }
  }
}
