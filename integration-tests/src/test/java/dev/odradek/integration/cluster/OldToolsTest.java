package dev.odradek.integration.cluster;

import static dev.odradek.protocol.ErrorCode.UNKNOWN_TOPIC_OR_PARTITION;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.odradek.compat.ApacheKafkaJars;
import dev.odradek.compat.ChildProcess;
import dev.odradek.compat.ResourceConfigs;
import dev.odradek.compat.WireTopic;
import dev.odradek.platform.FaultyTcpProxy;
import dev.odradek.server.broker.Broker;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;

/** Tests Apache Kafka's old tools, which read and write ZooKeeper directly. */
class OldToolsTest extends ZooKeeperTestBase {
  private static ApacheKafkaJars release(String scala, String kafka) throws IOException {
    return ApacheKafkaJars.fetch("-Pzookeeper-era", "-Dscala=" + scala, "-Dkafka=" + kafka);
  }

  private ChildProcess java(ApacheKafkaJars release, String line) {
    return closeLater(
        release.java(
            line.replace("TOPIC", topic)
                .replace("ZOOKEEPER", zookeeper.address() + "/kafka")
                .split(" ")));
  }

  @Test
  void theTopicCommandOf28CreatesDescribesListsAltersAndDeletes() throws IOException {
    ApacheKafkaJars release = release("2.13", "2.8.2");
    UnaryOperator<String> topics =
        flags -> java(release, "kafka.admin.TopicCommand --zookeeper ZOOKEEPER " + flags).succeed();
    startBrokers(3);

    assertThat(
            topics.apply(
                "--create --topic TOPIC --replication-factor 3 --partitions 2 --config retention.ms=100000"))
        .contains("Created topic");
    eventually()
        .until(() -> described(1, topic).partitions().size() == 2 && partition().leaderId() > 0);
    WireTopic orders =
        atLeader(partition().leaderId(), new WireTopic(null, topic, described(1, topic).topicId()))
            .append("a");
    assertThat(topics.apply("--describe --topic TOPIC"))
        .contains(
            "TopicId: " + orders.id(),
            "retention.ms=100000",
            "Partition: 0\tLeader: " + partition().leaderId());
    assertThat(topics.apply("--list")).contains(topic);

    assertThat(topics.apply("--alter --topic TOPIC --partitions 3 --config retention.ms=200000"))
        .contains("Adding partitions succeeded");
    eventually()
        .until(
            () ->
                described(2, topic).partitions().stream()
                        .filter(each -> each.isrNodes().size() == 3)
                        .count()
                    == 3);
    ResourceConfigs.ofTopic(admin(), topic).awaitValue("retention.ms", "200000");
    assertThat(orders.values()).containsExactly("a");

    assertThat(topics.apply("--delete --topic TOPIC")).contains("marked for deletion");
    eventually()
        .until(
            () ->
                described(3, topic).errorCode() == UNKNOWN_TOPIC_OR_PARTITION
                    && !Files.exists(partitionDir(3)));
  }

  @Test
  void theOldConsumerOf010KeepsItsGroupInZooKeeper() throws IOException {
    ApacheKafkaJars release = release("2.11", "0.10.2.2");
    startBrokers(2);
    WireTopic orders = newTopicOn(List.of(2, 1)).append("first");
    Path consumerConfig =
        Files.writeString(
            dir.resolve("consumer.properties"), "group.id=old\nauto.commit.interval.ms=100\n");
    String consume =
        "kafka.tools.ConsoleConsumer --zookeeper ZOOKEEPER --topic TOPIC --consumer.config "
            + consumerConfig;

    ChildProcess consumer = java(release, consume + " --from-beginning");
    eventually()
        .until(
            () -> tree().read("/consumers/old/offsets/" + topic + "/0"),
            znode -> znode != null && znode.data().equals("1"));
    eventually().until(() -> consumer.output().contains("first"));
    assertThat(tree().children("/consumers/old/ids")).hasSize(1);
    assertThat(tree().children("/consumers/old/owners/" + topic)).containsExactly("0");
    consumer.process().destroy();
    consumer.exitCode();
    orders.append("second");

    assertThat(java(release, consume + " --max-messages 1").succeed())
        .contains("second")
        .doesNotContain("first");
  }

  @Test
  void aZooKeeperBefore36IsRejectedByName() throws IOException {
    int port = FaultyTcpProxy.freePort();
    Path file =
        Files.writeString(
            dir.resolve("old.cfg"),
            "dataDir=%s\nclientPortAddress=127.0.0.1\nclientPort=%d\nadmin.enableServer=false\n"
                .formatted(dir.resolve("old"), port));
    java(
        release("2.13", "2.8.2"),
        "-Dzookeeper.jmx.log4j.disable=true org.apache.zookeeper.server.ZooKeeperServerMain "
            + file);
    Map<String, String> own = configOf(1);
    own.put("zookeeper.connect", "127.0.0.1:" + port);

    assertThatThrownBy(() -> Broker.start(own)).hasMessageContaining("older than 3.6");
  }
}
