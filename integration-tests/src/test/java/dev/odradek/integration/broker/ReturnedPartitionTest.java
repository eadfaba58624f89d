package dev.odradek.integration.broker;

import static dev.odradek.protocol.ErrorCode.NONE;
import static dev.odradek.protocol.ErrorCode.STALE_MEMBER_EPOCH;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.odradek.compat.WireConsumerMember;
import dev.odradek.compat.WireTopic;
import dev.odradek.compat.WireTxnProducer;
import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.message.OffsetFetchRequest;
import dev.odradek.protocol.message.OffsetFetchRequest.OffsetFetchRequestGroup;
import dev.odradek.protocol.message.OffsetFetchResponse;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.Test;

/**
 * A member that lost a partition and got it back may still hold records that it polled before,
 * which the owner in between has processed too. Committing their offsets in a transaction would
 * process them twice.
 */
class ReturnedPartitionTest extends OwnBrokerTestBase {
  /**
   * Returns a member whose session expired and that rejoined with the same id, as a stock consumer
   * does.
   */
  private WireConsumerMember rejoinedMember() {
    var consumer = new WireConsumerMember(newMember(), newTopic(1));
    consumer.succeed(consumer.joinRequest().rebalanceTimeoutMs(60_000));
    clock.advance(Duration.ofSeconds(45));
    assertThat(consumer.join().partitions()).containsExactly(0);
    return consumer;
  }

  private static ErrorCode sendOffset(WireTxnProducer producer, WireConsumerMember consumer) {
    return producer.sendOffset(consumer.member, consumer.topic, 1, 6);
  }

  @Test
  void aMemberThatIsBackSendsOffsetsOnlyOnceItHasFetchedThem() {
    WireConsumerMember consumer = rejoinedMember();
    WireTxnProducer producer = newProducer(true);
    assertThat(sendOffset(producer, consumer)).isEqualTo(STALE_MEMBER_EPOCH);
    assertThat(sendOffset(producer, consumer)).as("a retry").isEqualTo(STALE_MEMBER_EPOCH);

    var asked =
        new OffsetFetchRequestGroup()
            .groupId(group)
            .memberId(consumer.member.id)
            .memberEpoch(consumer.member.generation)
            .topics(null);
    connect()
        .send(new OffsetFetchRequest().groups(List.of(asked)))
        .receive(OffsetFetchResponse.class);

    assertThat(sendOffset(producer, consumer)).isEqualTo(NONE);
  }

  @Test
  void aMemberThatKeepsItsPositionsElsewhereLosesOnlyOneTransaction() {
    WireConsumerMember consumer = rejoinedMember();
    WireTxnProducer producer = newProducer(true);
    assertThat(sendOffset(producer, consumer)).isEqualTo(STALE_MEMBER_EPOCH);

    producer.finish(false);

    assertThat(sendOffset(producer, consumer)).isEqualTo(NONE);
  }

  @Test
  void aLostPartitionIsRememberedOnlyForTheRebalanceTimeout() {
    WireConsumerMember consumer = rejoinedMember();

    for (int beats = 0; beats < 2; beats++) {
      clock.advance(Duration.ofSeconds(30));
      consumer.heartbeat();
    }

    assertThat(sendOffset(newProducer(true), consumer)).isEqualTo(NONE);
  }

  @Test
  void aStockConsumerSendsOffsetsOfAPartitionThatCameBackOnlyOnceItHasPolledAgain() {
    config.put("group.consumer.min.heartbeat.interval.ms", "20");
    config.put("group.consumer.heartbeat.interval.ms", "20");
    WireTopic orders = newTopic(2);
    var consumer =
        closeLater(
            new KafkaConsumer<>(
                Map.of(
                    "bootstrap.servers",
                    address(),
                    "group.id",
                    group,
                    "group.protocol",
                    "consumer",
                    "enable.auto.commit",
                    "false"),
                new StringDeserializer(),
                new StringDeserializer()));
    var producer =
        closeLater(
            new KafkaProducer<>(
                Map.of("bootstrap.servers", address(), "transactional.id", "payments"),
                new StringSerializer(),
                new StringSerializer()));
    producer.initTransactions();
    consumer.subscribe(List.of(orders.name()));
    Map<TopicPartition, OffsetAndMetadata> positions = pollUntilItHasAll(consumer);

    takeAPartitionAndGiveItBack(consumer, orders);
    pollUntilItHasAll(consumer);
    producer.beginTransaction();
    producer.sendOffsetsToTransaction(positions, consumer.groupMetadata());
    producer.commitTransaction();

    takeAPartitionAndGiveItBack(consumer, orders);
    producer.beginTransaction();
    assertThatThrownBy(() -> producer.sendOffsetsToTransaction(positions, consumer.groupMetadata()))
        .isInstanceOf(KafkaException.class);
    producer.abortTransaction();
    consumer.close();
    producer.close();
  }

  private static Map<TopicPartition, OffsetAndMetadata> pollUntilItHasAll(
      KafkaConsumer<?, ?> consumer) {
    eventually()
        .until(
            () ->
                consumer.poll(Duration.ofMillis(10)).isEmpty()
                    && consumer.assignment().size() == 2);
    return consumer.assignment().stream()
        .collect(toMap(each -> each, each -> new OffsetAndMetadata(consumer.position(each))));
  }

  /**
   * The consumer polls until it has revoked the partition, and does not poll after getting it back.
   */
  private void takeAPartitionAndGiveItBack(KafkaConsumer<?, ?> consumer, WireTopic orders) {
    WireConsumerMember other = new WireConsumerMember(newMember(), orders).join();
    eventually()
        .until(
            () ->
                consumer.poll(Duration.ofMillis(10)).isEmpty()
                    && other.heartbeat().partitions().size() == 1);
    other.succeed(other.request().memberEpoch(-1));
    int lastEpoch = other.describe().groupEpoch();
    eventually().until(() -> consumer.groupMetadata().generationId() == lastEpoch);
  }
}
