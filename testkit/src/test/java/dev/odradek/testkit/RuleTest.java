package dev.odradek.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.InvalidRecordException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.NetworkException;
import org.apache.kafka.common.errors.NotEnoughReplicasException;
import org.apache.kafka.common.errors.OffsetMetadataTooLarge;
import org.apache.kafka.common.errors.PolicyViolationException;
import org.apache.kafka.common.errors.RecordTooLargeException;
import org.apache.kafka.common.errors.SaslAuthenticationException;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RuleTest extends ClusterTestBase {
  private static final TopicPartition FIRST = new TopicPartition("orders", 0);

  @Test
  void aRuleFailsTheGivenNumberOfRequestsAndCountsThem() {
    start(cluster(3));
    RequestRule rule = kafka.requests("produce").times(2).failWith("not_enough_replicas");

    assertThatThrownBy(send(nonRetryingProducer(), "lost")::get)
        .hasCauseInstanceOf(NotEnoughReplicasException.class);
    write(producer(), "tea");

    assertThat(rule.hits()).isEqualTo(2);
    assertThat(storedValues()).containsExactly("tea");
  }

  @Test
  void aRuleLastsUntilItIsRemovedAndTheOldestApplies() {
    start(cluster(1));
    var producer = nonRetryingProducer();
    RequestRule older = kafka.requests("Produce").failWith("INVALID_RECORD");
    RequestRule newer = kafka.requests("Produce").failWith("MESSAGE_TOO_LARGE");

    assertThatThrownBy(send(producer, "a")::get).hasCauseInstanceOf(InvalidRecordException.class);
    older.remove();
    assertThatThrownBy(send(producer, "b")::get).hasCauseInstanceOf(RecordTooLargeException.class);
    newer.remove();
    write(producer, "c");

    assertThat(List.of(older.hits(), newer.hits())).containsExactly(1L, 1L);
  }

  @ParameterizedTest
  @ValueSource(strings = {"2.8", "4.4"})
  void onlyTheChosenPartitionOfARequestFails(String release) {
    start(cluster(1).topic("pairs", 2).poseAs(release));
    var producer = nonRetryingProducer("linger.ms=60000");
    kafka.requests("Produce").forPartition("pairs", 1).failWith("NOT_ENOUGH_REPLICAS");

    var others =
        List.of(
            send(producer, "tea"), producer.send(new ProducerRecord<>("pairs", 0, null, "left")));
    var chosen = producer.send(new ProducerRecord<>("pairs", 1, null, "right"));
    producer.flush();

    assertThatThrownBy(chosen::get).hasCauseInstanceOf(NotEnoughReplicasException.class);
    others.forEach(each -> assertThat(each).succeedsWithin(Duration.ZERO));
    assertThat(kafka.records("pairs")).extracting(TopicRecord::valueText).containsExactly("left");
  }

  @Test
  void rulesChooseByBrokerClientAndGroup() {
    start(cluster(3));
    RequestRule elsewhere = kafka.requests("Produce").atBroker(2).disconnect();
    kafka.requests("Produce").atBroker(1).fromClient("till").failWith("POLICY_VIOLATION");
    kafka.requests("OffsetCommit").forGroup("billing").failWith("OFFSET_METADATA_TOO_LARGE");
    var commit = Map.of(FIRST, new OffsetAndMetadata(1));

    write(nonRetryingProducer(), "tea");
    consumer("group.id=shipping").commitSync(commit);

    assertThatThrownBy(send(nonRetryingProducer("client.id=till"), "a")::get)
        .hasCauseInstanceOf(PolicyViolationException.class);
    assertThatThrownBy(() -> consumer("group.id=billing").commitSync(commit))
        .isInstanceOf(OffsetMetadataTooLarge.class);
    assertThat(elsewhere.hits()).isZero();
  }

  @Test
  void aRuleMatchesTheFetchesOfAWaitingConsumerButNotOfFollowers() {
    start(cluster(3));
    var consumer = member("billing", "fetch.max.wait.ms=2000");
    var producer = producer();
    write(producer, "tea");
    read(consumer, 1);
    consumer.poll(SHORT_TIMEOUT);

    RequestRule rule =
        kafka.requests("Fetch").forTopic("orders").failWith("TOPIC_AUTHORIZATION_FAILED");
    write(producer, "milk");

    assertThatThrownBy(() -> read(consumer, 1)).isInstanceOf(TopicAuthorizationException.class);
    rule.remove();
    eventually()
        .ignoreException(TopicAuthorizationException.class)
        .until(() -> consumer.poll(SHORT_TIMEOUT).count() == 1);
  }

  @Test
  void aLostResponseDuplicatesARecordUnlessTheProducerIsIdempotent() {
    start(cluster(1));
    Requests next = kafka.requests("Produce").times(1);

    next.loseReply();
    write(producer(), "once");
    next.loseReply();
    write(producer("enable.idempotence=false"), "twice");

    assertThat(storedValues()).containsExactly("once", "twice", "twice");
  }

  @Test
  void onlyTheChosenTopicOfALookupFails() {
    start(cluster(1).topic("other", 1));
    var other = new TopicPartition("other", 0);
    kafka.requests("ListOffsets").forTopic("orders").failWith("TOPIC_AUTHORIZATION_FAILED");

    var ends = admin().listOffsets(Map.of(FIRST, OffsetSpec.latest(), other, OffsetSpec.latest()));

    assertThatThrownBy(ends.partitionResult(FIRST)::get)
        .hasCauseInstanceOf(TopicAuthorizationException.class);
    assertThat(ends.partitionResult(other)).succeedsWithin(Duration.ofSeconds(30));
  }

  @Test
  void aRuleCanFailAuthentication() {
    start(cluster(3).user("alice", "secret"));
    RequestRule rule = kafka.requests("SaslAuthenticate").failWith("SASL_AUTHENTICATION_FAILED");
    kafka.broker(2).restart();
    kafka.awaitInSync("orders");

    assertThatThrownBy(admin().listTopics().names()::get)
        .hasCauseInstanceOf(SaslAuthenticationException.class);
    rule.remove();
    write(producer(), "tea");
  }

  @Test
  void aDroppedRequestIsNotCarriedOut() {
    start(cluster(1));
    kafka.requests("Produce").disconnect();

    assertThatThrownBy(send(nonRetryingProducer(), "lost")::get)
        .hasCauseInstanceOf(NetworkException.class);
    assertThat(storedValues()).isEmpty();
  }

  @Test
  void aDelayedRequestIsCarriedOutLateAndKeepsItsPlace() {
    start(cluster(1));
    var producer = nonRetryingProducer();
    RequestRule rule = kafka.requests("Produce").times(1).delay(Duration.ofMillis(300));
    long startNanos = System.nanoTime();

    send(producer, "first");
    eventually().until(() -> rule.hits() == 1);
    write(producer, "second");

    assertThat(Duration.ofNanos(System.nanoTime() - startNanos))
        .isGreaterThanOrEqualTo(Duration.ofMillis(299));
    assertThat(storedValues()).containsExactly("first", "second");
  }

  @Test
  void aClusterClosesAtOnceThoughARequestIsDelayedForLong() {
    start(cluster(1));
    RequestRule rule = kafka.requests("Produce").delay(Duration.ofDays(1));
    var held = send(nonRetryingProducer(), "tea");
    eventually().until(() -> rule.hits() == 1);

    kafka.close();

    assertThatThrownBy(held::get).hasCauseInstanceOf(NetworkException.class);
  }

  @Test
  void aRuleThatCouldNeverApplyIsRejected() {
    start(cluster(1));
    Map<String, Runnable> rules =
        Map.of(
            "nearest is Produce",
            () -> kafka.requests("Produse"),
            "nearest is NOT_COORDINATOR",
            () -> kafka.requests().failWith("NO_COORDINATOR"),
            "no error",
            () -> kafka.requests().failWith("NONE"),
            "names no group",
            () -> kafka.requests("Fetch").forGroup("billing"),
            "names no topic",
            () -> kafka.requests("Heartbeat").forTopic("orders"),
            "no broker 2",
            () -> kafka.requests().atBroker(2),
            "No topic can",
            () -> kafka.requests().forTopic(""),
            "at least once",
            () -> kafka.requests().times(0),
            "A delay",
            () -> kafka.requests().delay(Duration.ofMillis(-1)));

    rules.forEach(
        (cause, rule) ->
            assertThatIllegalArgumentException()
                .as(cause)
                .isThrownBy(rule::run)
                .withMessageContaining(cause));
  }
}
