package dev.odradek.integration.process;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import dev.odradek.compat.ChildProcess;
import dev.odradek.compat.WireTopic;
import dev.odradek.platform.FaultyTcpProxy;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Tests clusters that are started and operated through {@code bin/}, as the docs show. */
class ScriptedClusterTest extends ProcessTestBase {
  private String run(String line) {
    return start(command(line)).succeed();
  }

  private Path sample(String name, Map<Integer, Integer> ports) throws IOException {
    String text = Files.readString(ChildProcess.ROOT.resolve("config").resolve(name));
    for (Map.Entry<Integer, Integer> port : ports.entrySet()) {
      text = text.replaceAll("(?m)(?<=[=:])" + port.getKey() + "$", port.getValue().toString());
    }
    return Files.writeString(dir.resolve(Path.of(name).getFileName()), text);
  }

  @Test
  void theClassicCommandsWorkOnTheSamplesAndOperatorsMoveAndElect() throws IOException {
    Map<Integer, Integer> ports =
        Stream.of(2181, 9092, 9093, 9094)
            .collect(toMap(port -> port, port -> FaultyTcpProxy.freePort()));
    String zookeeper = " --zookeeper localhost:" + ports.get(2181);
    start(command("zookeeper-server-start.sh", sample("zookeeper.properties", ports)));
    List<ChildProcess> brokers = new ArrayList<>();
    for (int id = 1; id <= 3; id++) {
      brokers.add(
          serve(
              command(
                  "kafka-server-start.sh", sample("cluster/server-" + id + ".properties", ports))));
    }
    String bootstrap = " --bootstrap-server " + address();

    run(
        "kafka-topics.sh"
            + zookeeper
            + " --create --topic mykafka --replication-factor 3 --partition 4");
    assertThat(run("kafka-topics.sh" + zookeeper + " --describe --topic mykafka"))
        .contains(
            "Partition: 2\tLeader: 3\tReplicas: 3,1,2\tIsr: 3,1,2", "Partition: 3\tLeader: 1");
    assertThat(run("kafka-topics.sh" + zookeeper + " --list")).contains("mykafka");
    start(command("kafka-console-producer.sh --broker-list " + address() + " --topic mykafka"))
        .type("hello\n")
        .succeed();
    brokers.get(0).process().destroyForcibly();
    assertThat(
            run(
                "kafka-console-consumer.sh"
                    + bootstrap
                    + " --topic mykafka --from-beginning --max-messages 1"))
        .contains("hello");
    assertThat(run("zookeeper-shell.sh localhost:" + ports.get(2181) + " ls /brokers/ids"))
        .contains("[2, 3]");

    Files.writeString(
        dir.resolve("move.json"),
        "{\"version\":1,\"partitions\":[{\"topic\":\"mykafka\",\"partition\":0,\"replicas\":[3,2]}]}");
    String move =
        "kafka-reassign-partitions.sh" + bootstrap + " --reassignment-json-file move.json";
    run(move + " --execute");
    assertThat(run(move + " --verify --preserve-throttles")).contains("is completed");
    assertThat(
            run(
                "kafka-leader-election.sh"
                    + bootstrap
                    + " --election-type preferred --topic mykafka --partition 0"))
        .contains("Successfully completed");
  }

  @Test
  void oneCommandRunsThreeBrokersThatLoseNothingWhenTheyAreKilledTogether() throws Exception {
    ChildProcess cluster = serve(command("odradek --port 0 --brokers 3"));
    WireTopic orders = newTopic(1).append("a");
    Files.writeString(
        dir.resolve("move.json"),
        "{\"version\":1,\"partitions\":[{\"topic\":\"%s\",\"partition\":0,\"replicas\":[1,3]}]}"
            .formatted(topic));
    String move =
        "kafka-reassign-partitions.sh --bootstrap-server "
            + address()
            + " --reassignment-json-file move.json";
    assertThat(run(move + " --execute --throttle 1000000")).contains("throttle limit was set");
    assertThat(run(move + " --verify")).contains("is completed", "Clearing broker-level throttles");

    cluster.process().destroyForcibly().waitFor();
    serve(command("odradek --port 0 --brokers 3"));

    WireTopic again = orders.over(connect());
    eventually().until(() -> again.endOffset() == 1);
    assertThat(again.append("b").values()).containsExactly("a", "b");
    assertThat(dir.resolve("odradek-data/broker-3/" + topic + "-0/00000000000000000000.log"))
        .isNotEmptyFile();
  }
}
