package dev.odradek.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.consumer.AcknowledgeType;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaShareConsumer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The clock, waits, rules, reset and chaos, with the stock share consumer. */
class ShareGroupsTest extends ClusterTestBase {
  private static final String EXPLICIT = "share.acknowledgement.mode=explicit";

  private void startAt(String offsetReset) {
    var change =
        new AlterConfigOp(
            new ConfigEntry("share.auto.offset.reset", offsetReset), AlterConfigOp.OpType.SET);
    assertThat(
            admin()
                .incrementalAlterConfigs(
                    Map.of(new ConfigResource(ConfigResource.Type.GROUP, "jobs"), List.of(change)))
                .all())
        .succeedsWithin(Duration.ofSeconds(30));
  }

  private static List<ConsumerRecord<String, String>> take(
      KafkaShareConsumer<String, String> consumer, int count) {
    List<ConsumerRecord<String, String>> records = new ArrayList<>();
    eventually()
        .until(
            () -> {
              consumer.poll(Duration.ofMillis(10)).forEach(records::add);
              return records.size() >= count;
            });
    return records;
  }

  private static List<String> values(KafkaShareConsumer<String, String> consumer, int count) {
    return take(consumer, count).stream().map(ConsumerRecord::value).toList();
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 3})
  void advancingTheClockExpiresALockAndTheRecordIsDeliveredAgain(int brokers) throws Exception {
    start(cluster(brokers));
    startAt("earliest");
    var producer = producer();
    write(producer, "tea");
    var consumer = shareConsumer("jobs");
    take(consumer, 1);
    kafka.advanceClock(Duration.ofSeconds(10));
    assertThat(consumer.commitSync().values()).containsExactly(Optional.empty());
    write(producer, "milk");
    take(consumer, 1);

    kafka.advanceClock(Duration.ofSeconds(30));

    assertThat(take(consumer, 1))
        .singleElement()
        .returns("milk", ConsumerRecord::value)
        .returns(Optional.of((short) 2), ConsumerRecord::deliveryCount);
    String state = "__share_group_state";
    assertThat(admin().describeTopics(List.of(state)).allTopicNames().get().get(state).partitions())
        .hasSize(brokers);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 3})
  void aGroupHasCaughtUpOnceEveryRecordIsFinished(int brokers) {
    start(cluster(brokers));
    startAt("earliest");
    var producer = producer("transactional.id=till", "linger.ms=1000");
    producer.initTransactions();
    producer.beginTransaction();
    List.of("tea", "milk", "poison").forEach(value -> send(producer, value));
    producer.commitTransaction();
    var consumer = shareConsumer("jobs", EXPLICIT);
    var records = take(consumer, 3);
    kafka.awaitStable("jobs", 1);
    consumer.acknowledge(records.get(0), AcknowledgeType.RELEASE);
    consumer.acknowledge(records.get(1), AcknowledgeType.ACCEPT);
    consumer.acknowledge(records.get(2), AcknowledgeType.REJECT);
    consumer.commitSync();

    assertThatThrownBy(() -> kafka.awaitCaughtUp("jobs", "orders", SHORT_TIMEOUT))
        .hasMessageContaining("orders-0 ends at 4, and the group has start offset 0, lag ");
    assertThat(kafka.describe())
        .contains("'jobs': Stable, 1 members, a share group\n    orders-0: start offset 0, lag ");

    consumer.acknowledge(take(consumer, 1).get(0));
    consumer.close();

    kafka.awaitCaughtUp("jobs", "orders");
    kafka.awaitStable("jobs", 0);
  }

  @Test
  void aRuleFailsOneTopicOfARunningSessionUntilItIsRemoved() {
    start(cluster(1).topic("returns", 1));
    startAt("earliest");
    var producer = producer();
    var consumer = shareConsumer("jobs");
    consumer.subscribe(List.of("orders", "returns"));
    write(producer, "tea");
    assertThat(values(consumer, 1)).containsExactly("tea");
    consumer.commitSync();

    RequestRule rule =
        kafka.requests("ShareFetch").forTopic("orders").failWith("NOT_LEADER_OR_FOLLOWER");
    eventually().until(() -> consumer.poll(Duration.ofMillis(10)).isEmpty() && rule.hits() > 0);
    write(producer, "milk");
    producer.send(new ProducerRecord<>("returns", "cup"));

    assertThat(values(consumer, 1)).containsExactly("cup");
    assertThat(consumer.poll(SHORT_TIMEOUT)).isEmpty();
    rule.remove();
    assertThat(take(consumer, 1))
        .singleElement()
        .returns("milk", ConsumerRecord::value)
        .returns(Optional.of((short) 1), ConsumerRecord::deliveryCount);
  }

  @Test
  void anAcknowledgementThatARuleFailsIsNotApplied() {
    start(cluster(1));
    startAt("earliest");
    write(producer(), "tea");
    var consumer = shareConsumer("jobs");
    take(consumer, 1);
    kafka
        .requests("ShareAcknowledge")
        .forGroup("jobs")
        .forPartition("orders", 0)
        .times(1)
        .failWith("TOPIC_AUTHORIZATION_FAILED");

    assertThat(consumer.commitSync().values())
        .singleElement()
        .satisfies(
            error -> assertThat(error).containsInstanceOf(TopicAuthorizationException.class));

    kafka.advanceClock(Duration.ofSeconds(30));
    assertThat(values(consumer, 1)).containsExactly("tea");
    assertThat(consumer.commitSync().values()).containsExactly(Optional.empty());
  }

  @Test
  void aConsumerGetsPastRulesThatFailDelayAndDropItsRequests() {
    start(cluster(1));
    startAt("earliest");
    write(producer(), "tea");
    List<RequestRule> rules =
        List.of(
            kafka
                .requests("ShareGroupHeartbeat")
                .forGroup("jobs")
                .times(1)
                .failWith("COORDINATOR_LOAD_IN_PROGRESS"),
            kafka.requests("ShareFetch").times(1).failWith("SHARE_SESSION_NOT_FOUND"),
            kafka.requests("ShareFetch").times(1).disconnect(),
            kafka.requests("ShareFetch").times(1).loseReply(),
            kafka.requests("ShareFetch").times(1).delay(Duration.ofMillis(20)));

    assertThat(values(shareConsumer("jobs"), 1)).containsExactly("tea");
    assertThat(rules).allMatch(rule -> rule.hits() == 1);
  }

  @ParameterizedTest
  @CsvSource({"1, earliest", "1, latest", "3, earliest", "3, latest"})
  void anOpenConsumerStartsAgainAfterEachResetAsItsGroupsConfigSays(
      int brokers, String offsetReset, @TempDir Path seeds) throws Exception {
    start(
        cluster(brokers)
            .seed(
                Files.writeString(
                    seeds.resolve("orders.jsonl"), "{\"topic\":\"orders\",\"value\":\"seed\"}\n")));
    startAt(offsetReset);
    var producer = producer();
    var consumer = shareConsumer("jobs");
    eventually()
        .until(
            () -> {
              consumer.poll(Duration.ofMillis(10));
              return kafka.describe().contains("start offset 1, lag 0");
            });

    for (int round = 0; round < 3; round++) {
      kafka.reset();
      write(producer, "tea " + round);

      List<String> expected =
          offsetReset.equals("earliest")
              ? List.of("seed", "tea " + round)
              : List.of("tea " + round);
      assertThat(values(consumer, expected.size())).isEqualTo(expected);
      consumer.commitSync();
      kafka.awaitStable("jobs", 1, Duration.ZERO);
      kafka.awaitCaughtUp("jobs", "orders");
    }
  }

  @Test
  void aResetLeavesNothingOfAGroupWithoutMembers() throws Exception {
    start(cluster(1));
    startAt("earliest");
    write(producer(), "tea");
    try (var consumer = shareConsumer("jobs")) {
      take(consumer, 1);
    }

    kafka.reset();

    assertThat(kafka.describe()).contains("Groups\n  none");
    var group = new ConfigResource(ConfigResource.Type.GROUP, "jobs");
    assertThat(
            admin()
                .describeConfigs(List.of(group))
                .all()
                .get()
                .get(group)
                .get("share.auto.offset.reset")
                .value())
        .isEqualTo("latest");
    startAt("earliest");
    write(producer(), "milk");
    assertThat(take(shareConsumer("jobs"), 1))
        .singleElement()
        .returns("milk", ConsumerRecord::value)
        .returns(Optional.of((short) 1), ConsumerRecord::deliveryCount);
  }

  @Tag("slow")
  @ParameterizedTest
  @ValueSource(ints = {1, 3})
  void underChaosEveryRecordArrivesAndNoneComesAgainOnceItsAcceptanceIsConfirmed(int brokers) {
    start(
        cluster(brokers)
            .setting("group.share.min.heartbeat.interval.ms", "50")
            .setting("group.share.heartbeat.interval.ms", "50"));
    startAt("earliest");
    var producer = producer();
    var consumer = shareConsumer("jobs");
    Set<String> received = new HashSet<>();
    Set<String> confirmed = new HashSet<>();
    Runnable poll =
        () -> {
          List<String> batch = new ArrayList<>();
          consumer.poll(Duration.ofMillis(5)).forEach(record -> batch.add(record.value()));
          assertThat(batch).noneMatch(confirmed::contains);
          received.addAll(batch);
          if (!batch.isEmpty()
              && List.copyOf(consumer.commitSync().values()).equals(List.of(Optional.empty()))) {
            confirmed.addAll(batch);
          }
        };
    List<String> sent = new ArrayList<>();

    kafka.startChaos(Long.getLong("seed", 3));
    while (!kafka.describe().contains("  25. ")) {
      sent.add("tea " + sent.size());
      write(producer, sent.get(sent.size() - 1));
      poll.run();
    }

    eventually()
        .until(
            () -> {
              poll.run();
              return received.containsAll(sent);
            });
    assertThat(confirmed).isNotEmpty();
  }
}
