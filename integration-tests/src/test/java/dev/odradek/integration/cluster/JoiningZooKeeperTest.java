package dev.odradek.integration.cluster;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.odradek.compat.ResourceConfigs;
import dev.odradek.compat.WireTopic;
import dev.odradek.platform.FaultyTcpProxy;
import dev.odradek.platform.StartupException;
import dev.odradek.server.broker.Broker;
import dev.odradek.server.broker.ServerProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewPartitionReassignment;
import org.junit.jupiter.api.Test;

/**
 * Tests the errors when a log directory and a ZooKeeper ensemble do not belong together, and the
 * move of a standalone broker's metadata into ZooKeeper.
 */
class JoiningZooKeeperTest extends ZooKeeperTestBase {
  private Map<Path, String> files() throws IOException {
    Map<Path, String> contents = new TreeMap<>();
    try (Stream<Path> all = Files.walk(logDirOf(1))) {
      for (Path file : all.filter(Files::isRegularFile).toList()) {
        contents.put(file, Files.readString(file, ISO_8859_1));
      }
    }
    return contents;
  }

  private String startupErrorWith(String key, String value) throws IOException {
    Map<String, String> changed = configOf(1);
    changed.put(
        "zookeeper.connection.timeout.ms",
        key.equals("zookeeper.connect") && value.startsWith("localhost") ? "500" : "30000");
    changed.put(key, value);
    Map<Path, String> before = files();
    Throwable error = catchThrowable(() -> Broker.start(changed).close());
    assertThat(error).isInstanceOf(StartupException.class);
    assertThat(files()).isEqualTo(before);
    return error.getMessage();
  }

  @Test
  void eachMismatchGetsItsCauseAndCureAndTouchesNoData() throws IOException {
    start(1);
    newTopic(1).append("a");
    stop(1);
    Map<String, String> other = configOf(2);
    other.put("zookeeper.connect", zookeeper.address() + "/other");
    Broker.start(other).close();
    put("/apache", "");
    put("/apache/cluster", "");
    put("/apache/cluster/id", "{\"version\":\"1\",\"id\":\"6Z5gk-GoSuaEVX5ov_gdgg\"}");

    assertThat(startupErrorWith("zookeeper.connect", zookeeper.address() + "/kafka/empty"))
        .contains("is empty", "chroot");
    assertThat(tree().read("/empty")).isNull();
    assertThat(startupErrorWith("zookeeper.connect", zookeeper.address() + "/other"))
        .contains("holds data of cluster", "Check zookeeper.connect");
    assertThat(startupErrorWith("zookeeper.connect", zookeeper.address() + "/kafka/apache"))
        .contains("Apache Kafka's");
    assertThat(startupErrorWith("zookeeper.connect", "localhost:" + FaultyTcpProxy.freePort()))
        .contains("did not answer within 500 ms");
    assertThat(startupErrorWith("zookeeper.connect", "")).contains("set zookeeper.connect");
    assertThat(startupErrorWith("broker.id", "5")).contains("belongs to broker 1");

    Map<String, String> rival = configOf(1);
    rival.put("log.dirs", logDirOf(3).toString());
    brokers.put(1, Broker.start(rival));
    assertThat(startupErrorWith("broker.id", "1"))
        .contains("has the id 1, at " + address(1), "another broker.id");
  }

  @Test
  void aBrokerThatRanAloneGrowsIntoAClusterWithItsRecordsOffsetsAndConfigs() throws Exception {
    Map<String, String> alone = configOf(1);
    alone.remove("zookeeper.connect");
    brokers.put(1, Broker.start(alone));
    WireTopic orders = newTopic(1, "retention.ms=77000").append("a");
    newMember().commit(orders, 1);
    long producer = orders.newProducerId();
    assertThatThrownBy(() -> ServerProcess.moveMetadata(configOf(1)))
        .hasMessageContaining("Another broker is using");
    stop(1);
    assertThat(startupErrorWith("broker.id", "1")).contains("--move-metadata");

    ServerProcess.moveMetadata(configOf(1));
    startBrokers(2);
    Admin admin = admin();
    admin
        .alterPartitionReassignments(
            Map.of(first, Optional.of(new NewPartitionReassignment(List.of(2)))))
        .all()
        .get();

    assertThat(atLeader(2, orders).values()).containsExactly("a");
    assertThat(ResourceConfigs.ofTopic(admin, topic).get("retention.ms").value())
        .isEqualTo("77000");
    assertThat(
            admin
                .listConsumerGroupOffsets(group)
                .partitionsToOffsetAndMetadata()
                .get()
                .get(first)
                .offset())
        .isEqualTo(1);
    assertThat(orders.over(connect()).newProducerId()).isGreaterThan(producer);
  }
}
