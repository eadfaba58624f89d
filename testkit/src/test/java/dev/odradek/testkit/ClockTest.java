package dev.odradek.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.InstanceOfAssertFactories.LONG;

import dev.odradek.testkit.engine.EmbeddedClusterBuilder;
import java.time.Duration;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.CommitFailedException;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.InvalidTimestampException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ClockTest extends ClusterTestBase {
  private static final String UNSECURED_LOGIN =
      "org.apache.kafka.common.security.oauthbearer.OAuthBearerLoginModule required unsecuredLoginStringClaim_sub=\"alice\";";

  @Test
  void expiredAndCompactedRecordsAreGoneFromEveryReplica() {
    start(cluster(3).topic("prices", 1, Map.of("cleanup.policy", "compact")));
    var producer = producer();
    Stream.of("1", "2")
        .forEach(price -> producer.send(new ProducerRecord<>("prices", "tea", price)));
    producer.flush();
    kafka.compact("prices");
    write(producer, "tea");
    kafka.advanceClock(Duration.ofDays(8));

    for (int id = 1; id <= 3; id++) {
      kafka.moveLeader("orders", 0, id);
      kafka.moveLeader("prices", 0, id);
      assertThat(storedValues()).isEmpty();
      assertThat(kafka.records("prices")).extracting(TopicRecord::valueText).containsExactly("2");
    }
  }

  @Test
  void aLiveMemberWhoseSessionExpiresInAJumpRejoins() {
    start(cluster(1));
    write(producer(), "tea");
    var consumer = member("billing");
    read(consumer, 1);

    kafka.advanceClock(Duration.ofMinutes(1));

    assertThatThrownBy(consumer::commitSync).isInstanceOf(CommitFailedException.class);
    assertThat(read(consumer, 1)).containsExactly("tea");
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 3})
  void aJumpOfAWeekExpiresRecordsAndKeepsTheIsr(int brokers) throws Exception {
    start(cluster(brokers));
    var producer = producer();
    write(producer, "tea");
    kafka.awaitInSync("orders");

    kafka.advanceClock(Duration.ofDays(6));
    assertThat(storedValues()).containsExactly("tea");
    kafka.advanceClock(Duration.ofDays(1).plusMinutes(1));
    assertThat(storedValues()).isEmpty();

    write(producer, "milk");
    assertThat(read(member("billing"), 1)).containsExactly("milk");
    assertThat(describeFirstPartition("orders").isr()).hasSize(brokers);
  }

  @ParameterizedTest
  @ValueSource(strings = {"classic", "consumer"})
  void aSilentMemberAndThenItsOffsetsExpire(String protocol) {
    start(cluster(3));
    write(producer(), "tea");
    var consumer = member("billing", "group.protocol=" + protocol, "client.id=silent");
    read(consumer, 1);
    consumer.commitSync();
    kafka.requests().fromClient("silent").disconnect();

    kafka.advanceClock(Duration.ofMinutes(1));
    kafka.awaitStable("billing", 0, Duration.ZERO);
    kafka.advanceClock(Duration.ofDays(8));

    assertThat(kafka.describe()).contains("Groups\n  none");
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 3})
  void anOpenTransactionTimesOut(int brokers) {
    start(cluster(brokers));
    var producer = producer("transactional.id=till");
    producer.initTransactions();
    producer.beginTransaction();
    write(producer, "open");
    write(producer(), "behind it");
    assertThat(storedValues()).isEmpty();

    kafka.advanceClock(Duration.ofMinutes(2));

    assertThat(storedValues()).containsExactly("behind it");
    assertThatThrownBy(producer::commitTransaction).isInstanceOf(KafkaException.class);
  }

  @Test
  void aShortTransactionTimeoutIsNotExtended() {
    start(cluster(1));
    var producer = producer("transactional.id=till", "transaction.timeout.ms=5000");
    producer.initTransactions();
    producer.beginTransaction();
    write(producer, "open");
    write(producer(), "behind it");

    kafka.advanceClock(Duration.ofSeconds(5));

    assertThat(storedValues()).containsExactly("behind it");
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 3})
  void compactionKeepsEachKeysLastRecordAndTombstonesForADay(int brokers) {
    start(cluster(brokers).topic("prices", 1, Map.of("cleanup.policy", "compact")));
    var producer = producer();
    Stream.of("tea=1", "milk=2", "tea=3", "milk")
        .map(each -> each.split("=", -1))
        .forEach(
            each ->
                producer.send(
                    new ProducerRecord<>("prices", each[0], each.length > 1 ? each[1] : null)));
    producer.flush();

    kafka.compact("prices");
    assertThat(kafka.records("prices"))
        .extracting(TopicRecord::valueText)
        .containsExactly("3", null);
    kafka.advanceClock(Duration.ofHours(25));
    kafka.compact("prices");

    assertThat(kafka.records("prices")).extracting(TopicRecord::valueText).containsExactly("3");
    assertThatIllegalStateException()
        .isThrownBy(() -> kafka.compact("orders"))
        .withMessageContaining("cleanup.policy=compact");
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 3})
  void aRecordWrittenAfterAnAdvanceIsAsYoungAsAnyNewRecord(int brokers) {
    start(new EmbeddedClusterBuilder().brokers(brokers));
    kafka.advanceClock(Duration.ofDays(8));
    kafka.createTopic("orders", 1);
    long beforeMs = System.currentTimeMillis();
    write(producer(), "tea");
    kafka.brokers().forEach(EmbeddedBroker::restart);

    kafka.advanceClock(Duration.ofSeconds(1));
    kafka.advanceClock(Duration.ofDays(6));
    assertThat(kafka.records("orders"))
        .singleElement()
        .extracting(TopicRecord::timestamp, LONG)
        .isBetween(beforeMs, System.currentTimeMillis());
    assertThat(kafka.describe()).contains("Clock\n  14d 1s ahead");

    kafka.advanceClock(Duration.ofDays(1));
    assertThat(storedValues()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "CreateTime, -48, 5",
    "CreateTime, 0, 7",
    "CreateTime, 192, 7",
    "LogAppendTime, 0, 7"
  })
  void aRecordKeepsTheAgeThatItsTimestampGivesIt(String type, int hoursFromNow, int daysLeft)
      throws Exception {
    start(cluster(1).setting("log.message.timestamp.type", type));
    kafka.advanceClock(Duration.ofDays(8));
    long timestamp = System.currentTimeMillis() + Duration.ofHours(hoursFromNow).toMillis();
    producer().send(new ProducerRecord<>("orders", 0, timestamp, "key", "tea")).get();

    kafka.advanceClock(Duration.ofDays(daysLeft).minusHours(1));
    assertThat(storedValues()).containsExactly("tea");
    kafka.advanceClock(Duration.ofHours(2));
    assertThat(storedValues()).isEmpty();
  }

  @Test
  void anAdvancePastTheSegmentTimeLetsOlderRecordsExpireBeforeNewerOnes() {
    start(cluster(1).setting("log.roll.hours", "24"));
    var producer = producer();
    write(producer, "tea");
    kafka.advanceClock(Duration.ofDays(4));
    write(producer, "milk");

    kafka.advanceClock(Duration.ofDays(4));

    assertThat(storedValues()).containsExactly("milk");
  }

  @Test
  void aNewRecordIsNotRejectedAsTooOldAfterAnAdvance() {
    start(cluster(1).setting("log.message.timestamp.before.max.ms", "60000"));
    kafka.advanceClock(Duration.ofDays(1));
    var producer = producer();

    write(producer, "tea");

    long hourAgoMs = System.currentTimeMillis() - Duration.ofHours(1).toMillis();
    assertThatThrownBy(
            producer.send(new ProducerRecord<>("orders", 0, hourAgoMs, "key", "old"))::get)
        .hasCauseInstanceOf(InvalidTimestampException.class);
  }

  @Test
  void aNewTokenHasNotExpiredAfterAnAdvance() {
    start(
        cluster(1)
            .setting("listeners", "SASL_PLAINTEXT://localhost:0")
            .setting("sasl.enabled.mechanisms", "OAUTHBEARER")
            .setting("listener.name.sasl_plaintext.oauthbearer.sasl.jaas.config", UNSECURED_LOGIN));
    kafka.advanceClock(Duration.ofDays(1));

    write(
        producer(
            "security.protocol=SASL_PLAINTEXT",
            "sasl.mechanism=OAUTHBEARER",
            "sasl.jaas.config=" + UNSECURED_LOGIN),
        "tea");

    assertThat(storedValues()).containsExactly("tea");
  }
}
