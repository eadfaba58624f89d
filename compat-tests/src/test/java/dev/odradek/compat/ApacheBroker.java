package dev.odradek.compat;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.odradek.platform.FaultyTcpProxy;
import dev.odradek.protocol.Uuid;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;

/** A single Apache Kafka node, both broker and KRaft controller, in a child process. */
public record ApacheBroker(ChildProcess script, String address) implements AutoCloseable {
  public static final String NEWEST = System.getProperty("client.version");

  /** The last 3.x release, which still serves the API versions that Kafka 4 dropped. */
  public static final String KAFKA_3 = System.getProperty("kafka3.version");

  /** Formats a log directory, starts the node, and returns once it is listening. */
  public static ApacheBroker start(String release, Path dir, Map<String, String> extraConfig)
      throws IOException {
    ApacheKafkaJars kafka = ApacheKafkaJars.fetch("-Pbroker", "-Dkafka=" + release);
    String address = "127.0.0.1:" + FaultyTcpProxy.freePort();
    String config =
        Files.writeString(
                dir.resolve("server.properties"),
                """
        process.roles=broker,controller
        node.id=1
        controller.quorum.voters=1@127.0.0.1:%2$d
        listeners=PLAINTEXT://%1$s,CONTROLLER://127.0.0.1:%2$d
        advertised.listeners=PLAINTEXT://%1$s
        controller.listener.names=CONTROLLER
        offsets.topic.replication.factor=1
        offsets.topic.num.partitions=1
        log.dirs=%3$s
        """
                        .formatted(address, FaultyTcpProxy.freePort(), dir.resolve("data"))
                    + extraConfig.entrySet().stream().map(Object::toString).collect(joining("\n")))
            .toString();
    try (var format =
        kafka.java(
            "kafka.tools.StorageTool", "format", "-t", Uuid.random().toString(), "-c", config)) {
      format.succeed();
    }
    ChildProcess script = kafka.java("kafka.Kafka", config);
    BrokerTestBase.eventually()
        .until(
            () -> script.output().contains("Kafka Server started") || !script.process().isAlive());
    assertThat(script.process().isAlive()).as(script::output).isTrue();
    return new ApacheBroker(script, address);
  }

  @Override
  public void close() throws IOException {
    script.close();
  }
}
