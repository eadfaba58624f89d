package dev.odradek.testkit.engine;

import static java.util.Objects.requireNonNull;

import dev.odradek.server.lab.Lab;
import dev.odradek.server.lab.Plan;
import dev.odradek.testkit.EmbeddedCluster;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.IntStream;

/** The way into the broker's class loader. */
public final class LabBuilder implements EmbeddedCluster.Builder {
  private final Plan plan = new Plan();

  @Override
  public LabBuilder brokers(int count) {
    plan.brokers(count);
    return this;
  }

  @Override
  public LabBuilder topic(String name, int partitions, Map<String, String> settings) {
    plan.topic(name, partitions, settings);
    return this;
  }

  @Override
  public LabBuilder setting(String name, String value) {
    plan.setting(name, requireNonNull(value, name));
    return this;
  }

  @Override
  public LabBuilder ports(int... ports) {
    plan.ports(IntStream.of(ports).boxed().toList());
    return this;
  }

  @Override
  public LabBuilder dataFolder(Path folder) {
    plan.dataFolder(folder);
    return this;
  }

  @Override
  public LabBuilder user(String name, String password) {
    plan.user(name, password);
    return this;
  }

  @Override
  public LabBuilder tls() {
    plan.tls();
    return this;
  }

  @Override
  public LabBuilder poseAs(String kafkaRelease) {
    plan.poseAs(kafkaRelease);
    return this;
  }

  @Override
  public EmbeddedCluster start() {
    return new LabCluster(Lab.start(plan));
  }
}
