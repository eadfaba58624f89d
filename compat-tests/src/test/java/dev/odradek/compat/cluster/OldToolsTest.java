package dev.odradek.compat.cluster;

import static dev.odradek.protocol.ErrorCode.UNKNOWN_TOPIC_OR_PARTITION;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.odradek.compat.Script;
import dev.odradek.compat.Settings;
import dev.odradek.compat.TopicWire;
import dev.odradek.platform.Proxy;
import dev.odradek.server.Broker;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;

/** Apache Kafka's own tools from the time when they spoke to ZooKeeper. */
class OldToolsTest extends ZooKeeperTest {
  private String classPathOf(String scala, String kafka) throws IOException {
    Path file = folder.resolve(kafka + ".classpath");
    String pom = Script.ROOT.resolve("compat-tests/old-tools/pom.xml").toString();
    launch(
            List.of(
                "mvn",
                "-B",
                "-f",
                pom,
                "-Dscala=" + scala,
                "-Dkafka=" + kafka,
                "dependency:build-classpath",
                "-Dmdep.outputFile=" + file))
        .succeed();
    return Files.readString(file);
  }

  private Script launch(List<String> words) {
    return closeLater(new Script(new ProcessBuilder(words)));
  }

  private Script java(String classPath, String line) {
    List<String> words =
        new ArrayList<>(List.of(System.getProperty("java.home") + "/bin/java", "-cp", classPath));
    words.addAll(
        List.of(
            line.replace("TOPIC", topic)
                .replace("ZOOKEEPER", zookeeper.address() + "/kafka")
                .split(" ")));
    return launch(words);
  }

  @Test
  void theTopicCommandOf28CreatesDescribesListsAltersAndDeletes() throws IOException {
    String classPath = classPathOf("2.13", "2.8.2");
    UnaryOperator<String> topics =
        flags ->
            java(classPath, "kafka.admin.TopicCommand --zookeeper ZOOKEEPER " + flags).succeed();
    startBrokers(3);

    assertThat(
            topics.apply(
                "--create --topic TOPIC --replication-factor 3 --partitions 2 --config retention.ms=100000"))
        .contains("Created topic");
    eventually()
        .until(() -> described(1, topic).partitions().size() == 2 && partition().leaderId() > 0);
    TopicWire orders =
        atLeader(partition().leaderId(), new TopicWire(null, topic, described(1, topic).topicId()))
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
    Settings.ofTopic(admin(), topic).awaitValue("retention.ms", "200000");
    assertThat(orders.values()).containsExactly("a");

    assertThat(topics.apply("--delete --topic TOPIC")).contains("marked for deletion");
    eventually()
        .until(
            () ->
                described(3, topic).errorCode() == UNKNOWN_TOPIC_OR_PARTITION
                    && !Files.exists(partitionFolder(3)));
  }

  @Test
  void theOldConsumerOf010KeepsItsGroupInZooKeeper() throws IOException {
    String classPath = classPathOf("2.11", "0.10.2.2");
    startBrokers(2);
    TopicWire orders = newTopicOn(List.of(2, 1)).append("first");
    Path consumerSettings =
        Files.writeString(
            folder.resolve("consumer.properties"), "group.id=old\nauto.commit.interval.ms=100\n");
    String consume =
        "kafka.tools.ConsoleConsumer --zookeeper ZOOKEEPER --topic TOPIC --consumer.config "
            + consumerSettings;

    Script consumer = java(classPath, consume + " --from-beginning");
    eventually()
        .until(
            () -> tree().read("/consumers/old/offsets/" + topic + "/0"),
            node -> node != null && node.data().equals("1"));
    eventually().until(() -> consumer.output().contains("first"));
    assertThat(tree().children("/consumers/old/ids")).hasSize(1);
    assertThat(tree().children("/consumers/old/owners/" + topic)).containsExactly("0");
    consumer.process().destroy();
    consumer.exitCode();
    orders.append("second");

    assertThat(java(classPath, consume + " --max-messages 1").succeed())
        .contains("second")
        .doesNotContain("first");
  }

  @Test
  void aZooKeeperBefore36IsRefusedByName() throws IOException {
    int port = Proxy.freePort();
    Path file =
        Files.writeString(
            folder.resolve("old.cfg"),
            "dataDir=%s\nclientPortAddress=127.0.0.1\nclientPort=%d\nadmin.enableServer=false\n"
                .formatted(folder.resolve("old"), port));
    java(
        classPathOf("2.13", "2.8.2"),
        "-Dzookeeper.jmx.log4j.disable=true org.apache.zookeeper.server.ZooKeeperServerMain "
            + file);
    Map<String, String> own = settingsOf(1);
    own.put("zookeeper.connect", "127.0.0.1:" + port);

    assertThatThrownBy(() -> Broker.start(own)).hasMessageContaining("older than 3.6");
  }
}
