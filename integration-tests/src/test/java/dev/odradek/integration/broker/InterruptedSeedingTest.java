package dev.odradek.integration.broker;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.odradek.compat.WireTopic;
import dev.odradek.replica.ReplicaManager;
import dev.odradek.server.seed.DeclaredTopic;
import dev.odradek.server.seed.LocalBrokers;
import dev.odradek.server.seed.Seeding;
import dev.odradek.server.seed.StartupData;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests the start after one whose seeding has ended halfway, here at a full disk. */
class InterruptedSeedingTest extends OwnBrokerTestBase {
  private static final List<String> VALUES =
      IntStream.range(0, 20).mapToObj(String::valueOf).toList();

  @TempDir Path seeds;

  /** The topic's limit is so low that each record is a batch of its own. */
  private void seed(List<String> values) throws IOException {
    Path file =
        Files.write(
            seeds.resolve("seed.jsonl"),
            values.stream()
                .map(value -> "{\"topic\":\"orders\",\"value\":" + value + "}")
                .toList());
    var data =
        new StartupData(
            List.of(DeclaredTopic.parse("orders:1:max.message.bytes=200")), List.of(file));
    try (var seeding = new Seeding(data)) {
      seeding.applyTo(new LocalBrokers(List.of(broker().asSeedingMember()), true), clock);
    }
  }

  private void interruptAfter(int records) {
    ReplicaManager replicas = broker().components().replicas();
    disk.onWrite(
        () ->
            disk.setFull(
                replicas.all().stream()
                    .anyMatch(each -> each.log().view().logEndOffset() >= records)));
    assertThatThrownBy(() -> seed(VALUES))
        .hasMessageContaining("Cannot write the seeds of orders-0");
    disk.onWrite(() -> {});
    disk.setFull(false);
    stop();
  }

  private WireTopic orders() {
    return new WireTopic(
        connect(), "orders", broker().components().cluster().snapshot().topicId("orders"));
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 7, 18})
  void theNextStartEndsWithEachRecordOnce(int records) throws IOException {
    interruptAfter(records);
    assertThat(orders().endOffset()).isBetween(1L, 19L);

    seed(VALUES);

    assertThat(orders().values()).isEqualTo(VALUES);
  }

  @Test
  void seedsThatRetentionHasRemovedMeanwhileAreNotWrittenAgain() throws IOException {
    interruptAfter(7);
    orders().deleteRecordsBefore(orders().endOffset(), 2);

    seed(VALUES);

    assertThat(orders().endOffset()).isEqualTo(VALUES.size());
  }

  @Test
  void aClientsRecordIsNeitherTakenForASeedNorDeleted() {
    interruptAfter(7);
    List<String> before = orders().append("mine").values();

    assertThatThrownBy(() -> seed(VALUES))
        .hasMessageContaining("a client has since written to orders-0");
    assertThat(orders().values()).isEqualTo(before);
  }

  @Test
  void otherSeedsContinueNothingUntilTheTopicIsDeleted() throws IOException {
    interruptAfter(7);

    assertThatThrownBy(() -> seed(List.of("1"))).hasMessageContaining("with other seeds");
    orders().delete();
    seed(List.of("1"));
    assertThat(orders().values()).containsExactly("1");
  }
}
