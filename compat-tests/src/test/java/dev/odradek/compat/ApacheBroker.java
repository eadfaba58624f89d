package dev.odradek.compat;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;

/** An Apache Kafka node, both broker and KRaft controller, in a child process. */
public record ApacheBroker(ChildProcess script, String address) implements AutoCloseable {
  public static final String NEWEST = System.getProperty("client.version");

  /** The last 3.x release, which still serves the API versions that Kafka 4 dropped. */
  public static final String KAFKA_3 = System.getProperty("kafka3.version");

  /** Formats a log directory, starts a single node, and returns once it is listening. */
  public static ApacheBroker start(String release, Path dir, Map<String, String> extraConfig)
      throws IOException {
    return ApacheNode.formatCluster(release, dir, 1, extraConfig).get(0).launch().awaitStart();
  }

  public ApacheBroker awaitStart() {
    BrokerTestBase.eventually()
        .until(
            () -> script.output().contains("Kafka Server started") || !script.process().isAlive());
    assertThat(script.process().isAlive()).as(script::output).isTrue();
    return this;
  }

  @Override
  public void close() throws IOException {
    script.close();
  }
}
