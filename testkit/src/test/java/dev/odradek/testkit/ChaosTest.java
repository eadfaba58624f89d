package dev.odradek.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatNoException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.odradek.server.lab.chaos.ChaosFault;
import dev.odradek.server.lab.chaos.ChaosSchedule;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ChaosTest extends ClusterTestBase {
  private static final long SEED_THAT_RESTARTS_FIRST =
      LongStream.iterate(0, seed -> seed + 1)
          .filter(
              seed ->
                  new ChaosSchedule(seed, List.of(1, 2)).next().fault()
                          instanceof ChaosFault.Restart restart
                      && restart.broker() == 1
                      && restart.downMs() > 250)
          .findFirst()
          .orElseThrow();

  private List<String> steps() {
    return kafka.describe().lines().dropWhile(line -> !line.equals("Chaos")).skip(2).toList();
  }

  @Test
  void theSameSeedGivesTheSameScheduleAndAFailedWaitPrintsBoth() {
    start(cluster(1));
    kafka.startChaos(7);
    eventually().until(() -> steps().size() >= 3);
    kafka.stopChaos();
    List<String> first = steps().subList(0, 3);

    kafka.reset();
    assertThat(kafka.describe()).doesNotContain("Chaos");
    kafka.startChaos(7);
    eventually().until(() -> steps().size() >= 3);

    assertThatThrownBy(() -> kafka.awaitRecords("orders", 1, Duration.ZERO))
        .isInstanceOf(AssertionError.class)
        .hasMessageContaining("Chaos\n  seed 7\n" + String.join("\n", first));
  }

  @Tag("slow")
  @ParameterizedTest
  @CsvSource({"1, classic", "3, classic", "3, consumer"})
  void noAcknowledgedRecordIsLostOrDoubledAndAConsumerGetsEachOne(int brokers, String protocol) {
    start(
        cluster(brokers)
            .setting("group.consumer.min.heartbeat.interval.ms", "50")
            .setting("group.consumer.heartbeat.interval.ms", "50"));
    var producer = producer();
    var consumer =
        member(
            "billing",
            "group.protocol=" + protocol,
            "enable.auto.commit=true",
            protocol.equals("classic") ? "heartbeat.interval.ms=50" : "client.id=new");
    List<String> sent = new ArrayList<>();
    Set<String> received = new HashSet<>();
    long seed = Long.getLong("seed", 3);
    kafka.startChaos(seed);

    while (steps().size() < 25) {
      sent.add("tea " + sent.size());
      write(producer, sent.get(sent.size() - 1));
      assertThat(storedValues()).as("seed " + seed).isEqualTo(sent);
      consumer.poll(Duration.ofMillis(5)).forEach(record -> received.add(record.value()));
    }

    eventually()
        .until(
            () -> {
              consumer.poll(Duration.ofMillis(5)).forEach(record -> received.add(record.value()));
              return received.containsAll(sent);
            });
  }

  @Test
  void chaosLeavesTheOtherBrokersUpWhileATestHasOneDown() {
    start(cluster(2));
    kafka.broker(2).kill();

    kafka.startChaos(SEED_THAT_RESTARTS_FIRST);

    eventually().until(() -> !steps().isEmpty());
    assertThat(steps().get(0)).contains("broker 1, and start it", "skipped");
    assertThat(kafka.broker(2).isRunning()).isFalse();
  }

  @Test
  void aTestsOwnMoveWaitsForABrokerThatChaosIsRestarting() {
    start(cluster(2));
    kafka.startChaos(SEED_THAT_RESTARTS_FIRST);
    eventually().until(() -> !kafka.broker(1).isRunning());

    assertThatNoException().isThrownBy(() -> kafka.moveLeader("orders", 0, 1));
  }

  @Test
  void theReportWaitsForABrokerThatChaosIsRestarting() {
    start(cluster(2));
    kafka.startChaos(SEED_THAT_RESTARTS_FIRST);
    eventually().until(() -> !kafka.broker(1).isRunning());

    assertThat(kafka.describe()).doesNotContain(": down");
  }
}
