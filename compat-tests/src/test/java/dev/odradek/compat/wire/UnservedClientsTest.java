package dev.odradek.compat.wire;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.odradek.compat.DiffersFromKafka;
import dev.odradek.compat.SecuredMode;
import dev.odradek.compat.SharedBrokerTestBase;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.KafkaShareConsumer;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.UnsupportedVersionException;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.junit.jupiter.api.Test;

/**
 * Tests that clients of features that Odradek lacks fail at once, instead of waiting for a timeout.
 */
@DiffersFromKafka
class UnservedClientsTest extends SharedBrokerTestBase {
  private static void assertRejected(Runnable poll, String reason) {
    eventually()
        .untilAsserted(
            () ->
                assertThatThrownBy(poll::run)
                    .isInstanceOf(KafkaException.class)
                    .hasStackTraceContaining(reason));
  }

  @Test
  void aShareConsumerFails() {
    newTopic(1);
    var consumer =
        closeLater(
            new KafkaShareConsumer<>(
                SecuredMode.clientConfig(Map.of("bootstrap.servers", address(), "group.id", group)),
                new StringDeserializer(),
                new StringDeserializer()));
    consumer.subscribe(List.of(topic));

    assertRejected(
        () -> consumer.poll(Duration.ofMillis(100)), "does not support the share group protocol");
  }

  @Test
  void askingAboutStreamsGroupsFails() {
    Admin admin =
        closeLater(Admin.create(SecuredMode.clientConfig(Map.of("bootstrap.servers", address()))));

    assertThatThrownBy(admin.describeStreamsGroups(List.of(group)).all()::get)
        .hasCauseInstanceOf(UnsupportedVersionException.class)
        .hasMessageContaining("STREAMS_GROUP_DESCRIBE");
  }
}
