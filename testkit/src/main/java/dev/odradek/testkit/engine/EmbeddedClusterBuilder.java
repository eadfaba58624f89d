package dev.odradek.testkit.engine;

import static java.util.Objects.requireNonNull;

import dev.odradek.server.lab.TestCluster;
import dev.odradek.server.lab.TestClusterConfig;
import dev.odradek.server.lab.TestTopics;
import dev.odradek.testkit.EmbeddedCluster;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * Implements the builder. It is the entry point into the isolated class loader, which finds it by
 * name.
 */
public final class EmbeddedClusterBuilder implements EmbeddedCluster.Builder {
  private final TestClusterConfig config = new TestClusterConfig();

  @Override
  public EmbeddedClusterBuilder brokers(int count) {
    config.brokers(count);
    return this;
  }

  @Override
  public EmbeddedClusterBuilder topic(String name, int partitions, Map<String, String> settings) {
    config.topic(name, partitions, settings);
    return this;
  }

  @Override
  public EmbeddedClusterBuilder topic(String declaration) {
    config.topic(declaration);
    return this;
  }

  @Override
  public EmbeddedClusterBuilder seed(Path fileOrFolder) {
    config.seed(fileOrFolder);
    return this;
  }

  @Override
  public EmbeddedClusterBuilder setting(String name, String value) {
    config.brokerConfig(name, requireNonNull(value, name));
    return this;
  }

  @Override
  public EmbeddedClusterBuilder ports(int... ports) {
    config.ports(IntStream.of(ports).boxed().toList());
    return this;
  }

  @Override
  public EmbeddedClusterBuilder dataFolder(Path folder) {
    config.logDir(folder);
    return this;
  }

  @Override
  public EmbeddedClusterBuilder user(String name, String password) {
    config.user(name, password);
    return this;
  }

  @Override
  public EmbeddedClusterBuilder tls() {
    config.tls();
    return this;
  }

  @Override
  public EmbeddedClusterBuilder poseAs(String kafkaRelease) {
    config.emulateRelease(kafkaRelease);
    return this;
  }

  @Override
  public EmbeddedCluster start() {
    try {
      return new EmbeddedClusterImpl(TestCluster.start(config));
    } catch (IllegalStateException e) {
      throw TestTopics.isCausedByArgument(e) ? new IllegalArgumentException(e.getMessage(), e) : e;
    }
  }
}
