package dev.odradek.compat;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.AlterConfigOp.OpType;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.DescribeConfigsOptions;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.config.ConfigResource;

/**
 * Reads and changes the configs of one topic, broker, group or broker's loggers, through the stock
 * admin client.
 */
public record ResourceConfigs(Admin admin, ConfigResource resource) {
  public static ResourceConfigs ofTopic(Admin admin, String topic) {
    return new ResourceConfigs(admin, new ConfigResource(ConfigResource.Type.TOPIC, topic));
  }

  /** Returns a broker's configs. An empty id stands for the defaults of all brokers. */
  public static ResourceConfigs ofBroker(Admin admin, String id) {
    return new ResourceConfigs(admin, new ConfigResource(ConfigResource.Type.BROKER, id));
  }

  public static ResourceConfigs ofLoggers(Admin admin, String id) {
    return new ResourceConfigs(admin, new ConfigResource(ConfigResource.Type.BROKER_LOGGER, id));
  }

  /** Sends IncrementalAlterConfigs. Each edit is {@code key=value}, or a key alone. */
  public KafkaFuture<Void> alter(OpType operation, String... edits) {
    List<AlterConfigOp> operations =
        Stream.of(edits)
            .map(edit -> edit.split("=", 2))
            .map(
                parts ->
                    new AlterConfigOp(
                        new ConfigEntry(parts[0], parts.length == 1 ? null : parts[1]), operation))
            .toList();
    return admin.incrementalAlterConfigs(Map.of(resource, operations)).all();
  }

  public ResourceConfigs change(OpType operation, String... edits) {
    alter(operation, edits).toCompletionStage().toCompletableFuture().join();
    return this;
  }

  public ResourceConfigs set(String... edits) {
    return change(OpType.SET, edits);
  }

  public ConfigEntry get(String name) {
    return admin
        .describeConfigs(List.of(resource), new DescribeConfigsOptions().includeSynonyms(true))
        .all()
        .toCompletionStage()
        .toCompletableFuture()
        .join()
        .get(resource)
        .get(name);
  }

  /**
   * Waits until the value is visible. Apache Kafka responds to a change before its brokers have
   * applied it.
   */
  public ResourceConfigs awaitValue(String name, String value) {
    BrokerTestBase.eventually().untilAsserted(() -> assertThat(get(name).value()).isEqualTo(value));
    return this;
  }
}
