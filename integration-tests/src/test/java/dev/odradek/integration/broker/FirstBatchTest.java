package dev.odradek.integration.broker;

import static dev.odradek.protocol.ErrorCode.KAFKA_STORAGE_ERROR;
import static dev.odradek.protocol.ErrorCode.NONE;
import static dev.odradek.protocol.ErrorCode.NOT_ENOUGH_REPLICAS;
import static dev.odradek.protocol.ErrorCode.UNKNOWN_TOPIC_OR_PARTITION;
import static org.assertj.core.api.Assertions.assertThat;

import dev.odradek.compat.TestBatch;
import dev.odradek.compat.WireTopic;
import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.Uuid;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * A partition with no state for a producer must accept that producer's oldest unacknowledged batch
 * first. If a later batch overtook it, the records would be reordered or lost.
 */
class FirstBatchTest extends OwnBrokerTestBase {
  private static ErrorCode send(WireTopic topic, int sequence) {
    return topic
        .produce(topic.produceRequest(TestBatch.of("#" + sequence).withProducer(7, 0, sequence)), 9)
        .errorCode();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aProducerGoesOnInATopicThatWasDeletedAndMadeAgain(boolean restarts) {
    WireTopic before = newTopic(1);
    assertThat(send(before, 0)).isEqualTo(NONE);
    assertThat(before.delete()).isEqualTo(NONE);
    if (restarts) {
      stop();
    }
    WireTopic orders = newTopic(1);

    assertThat(send(orders, 1)).isEqualTo(NOT_ENOUGH_REPLICAS);
    assertThat(send(orders, 2)).isEqualTo(NOT_ENOUGH_REPLICAS);

    assertThat(send(orders, 1)).isEqualTo(NONE);
    assertThat(send(orders, 2)).isEqualTo(NONE);
    assertThat(orders.values()).containsExactly("#1", "#2");
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 5})
  void aBatchThatCameBeforeItsTopicIsNotOvertakenThoughOthersHaveWritten(int first) {
    assertThat(send(new WireTopic(connect(), topic, Uuid.ZERO), first))
        .isEqualTo(UNKNOWN_TOPIC_OR_PARTITION);
    WireTopic orders = newTopic(1).append("other");

    assertThat(send(orders, first + 1)).isEqualTo(NOT_ENOUGH_REPLICAS);
    assertThat(send(orders, first + 2)).isEqualTo(NOT_ENOUGH_REPLICAS);

    assertThat(send(orders, first)).isEqualTo(NONE);
    assertThat(send(orders, first + 1)).isEqualTo(NONE);
    assertThat(orders.values()).containsExactly("other", "#" + first, "#" + (first + 1));
  }

  @Test
  void aBatchThatIsRejectedAgainIsNotOvertakenEither() {
    WireTopic orders = newTopic(1);
    send(orders, 5);
    send(orders, 6);

    disk.setFull(true);
    assertThat(send(orders, 5)).isEqualTo(KAFKA_STORAGE_ERROR);
    disk.setFull(false);

    assertThat(send(orders, 6)).isEqualTo(NOT_ENOUGH_REPLICAS);
    assertThat(send(orders, 5)).isEqualTo(NONE);
  }

  @Test
  void aBatchThatAnotherBrokerRejectedForANewTopicIsNotOvertakenThoughOthersHaveWritten() {
    WireTopic orders = newTopic(1).append("other");

    assertThat(send(orders, 1)).isEqualTo(NOT_ENOUGH_REPLICAS);
    assertThat(send(orders, 0)).isEqualTo(NONE);
    assertThat(send(orders, 1)).isEqualTo(NONE);
    assertThat(orders.values()).containsExactly("other", "#0", "#1");
  }
}
