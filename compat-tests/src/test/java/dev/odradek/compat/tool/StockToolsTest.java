package dev.odradek.compat.tool;

import static dev.odradek.protocol.ErrorCode.PRODUCER_FENCED;
import static org.assertj.core.api.Assertions.assertThat;

import dev.odradek.compat.ChildProcess;
import dev.odradek.compat.SecuredMode;
import dev.odradek.compat.SharedBrokerTestBase;
import dev.odradek.compat.WireClassicMember;
import dev.odradek.compat.WireStreamsMember;
import dev.odradek.compat.WireTopic;
import dev.odradek.compat.WireTxnProducer;
import dev.odradek.protocol.message.MetadataRequest;
import dev.odradek.protocol.message.MetadataResponse;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Tests Apache Kafka's own tools, through the scripts in {@code bin/}. */
class StockToolsTest extends SharedBrokerTestBase {
  @TempDir Path dir;

  @BeforeEach
  void writeLogin() throws IOException {
    Files.writeString(dir.resolve("login.properties"), SecuredMode.clientProperties(""));
  }

  private ChildProcess start(String line) {
    if (SecuredMode.IS_ON && line.contains("BROKER")) {
      line = line.replaceFirst("(--b\\S+.BROKER)", "--command-config login.properties $1");
    }
    return closeLater(
        new ChildProcess(
            ChildProcess.command(
                dir,
                line.replace("TOPIC", topic)
                    .replace("GROUP", group)
                    .replace("BROKER", address()))));
  }

  private String run(String line) {
    return start(line + " --bootstrap-server BROKER").succeed();
  }

  @Test
  void topicsAreCreatedListedDescribedAndDeletedInTheSpellingOfOldTutorials() {
    assertThat(
            run("kafka-topics.sh --create --topic TOPIC --partition 4 --config retention.ms=1000"))
        .contains("Created topic " + topic);
    assertThat(start("kafka-topics.sh --list --broker-list=BROKER").succeed()).contains(topic);
    assertThat(run("kafka-topics.sh --describe --topic TOPIC"))
        .contains("PartitionCount: 4", "retention.ms=1000", "Partition: 3");
    assertThat(run("kafka-configs.sh --describe --topic TOPIC")).contains("retention.ms=1000");
    run("kafka-topics.sh --delete --topic TOPIC");
    assertThat(
            connect()
                .send(new MetadataRequest().topics(null))
                .receive(MetadataResponse.class)
                .topics())
        .noneMatch(each -> each.name().equals(topic));
  }

  @Test
  void theConsoleToolsExchangeTextAndTheGroupToolFollowsThem() throws IOException {
    start("kafka-console-producer.sh --broker-list BROKER --topic TOPIC")
        .type("héllo\n你好\n")
        .succeed();

    assertThat(
            run(
                "kafka-console-consumer.sh --topic TOPIC --group GROUP --from-beginning --max-messages 2"))
        .contains("héllo\n你好\n");
    assertThat(run("kafka-get-offsets.sh --topic TOPIC")).contains(topic + ":0:2");
    assertThat(run("kafka-consumer-groups.sh --list")).contains(group);
    assertThat(run("kafka-consumer-groups.sh --describe --group GROUP"))
        .containsPattern(topic + " +0 +2 +2 +0 ");
    run(
        "kafka-consumer-groups.sh --reset-offsets --group GROUP --topic TOPIC --shift-by -1 --execute");
    assertThat(run("kafka-console-consumer.sh --topic TOPIC --group GROUP --max-messages 1"))
        .contains("你好")
        .doesNotContain("héllo");
    assertThat(run("kafka-groups.sh --list")).containsPattern(group + " +Classic +consumer");
  }

  @Test
  void theBrokersVersionsAndClusterAreShown() {
    assertThat(run("kafka-broker-api-versions.sh"))
        .contains("Produce(0): 0 to 13 [usable: 13]", " to 18 [usable: 18]");
    assertThat(run("kafka-cluster.sh cluster-id")).contains(connect().metadata().clusterId());
    assertThat(start("kafka-features.sh --bootstrap-server BROKER describe").succeed())
        .containsPattern("metadata.version .* FinalizedVersionLevel: 4.4-IV2")
        .contains("transaction.version")
        .containsPattern("share.version .* FinalizedVersionLevel: 2")
        .containsPattern("streams.version .* FinalizedVersionLevel: 1");
  }

  @Test
  void configsOfTopicsAndBrokersAreChangedAndShown() {
    int broker = newTopic(1).wire().metadata().brokers().get(0).nodeId();
    String ofBroker = "kafka-configs.sh --broker " + broker;

    run(
        "kafka-configs.sh --alter --topic TOPIC --add-config retention.ms=77000,cleanup.policy=[compact,delete]");
    run(ofBroker + " --alter --add-config log.cleaner.threads=2");

    assertThat(run("kafka-configs.sh --describe --topic TOPIC"))
        .contains("retention.ms=77000", "cleanup.policy=compact,delete");
    assertThat(run(ofBroker + " --describe")).contains("log.cleaner.threads=2");

    run(ofBroker + " --alter --delete-config log.cleaner.threads");
  }

  @Test
  void aTopicIsGrownMeasuredAndTrimmed() throws IOException {
    WireTopic orders = newTopic(1).append("a", "b", "c");
    Files.writeString(
        dir.resolve("offsets.json"),
        "{\"partitions\": [{\"topic\": \"%s\", \"partition\": 0, \"offset\": 2}], \"version\": 1}"
            .formatted(topic));

    run("kafka-topics.sh --alter --topic TOPIC --partitions 3");

    assertThat(run("kafka-log-dirs.sh --describe --topic-list TOPIC"))
        .contains(topic + "-2")
        .containsPattern(topic + "-0\",\"size\":[1-9]");
    assertThat(run("kafka-delete-records.sh --offset-json-file offsets.json"))
        .contains("low_watermark: 2");
    assertThat(orders.offsetAt(-2).offset()).isEqualTo(2);
  }

  @Test
  void theGroupToolShowsMembersAndDeletesOffsetsAndGroups() {
    WireTopic orders = newTopic(1).append("a");
    ChildProcess consumer =
        start(
            "kafka-console-consumer.sh --bootstrap-server BROKER --topic TOPIC --group GROUP --from-beginning");
    WireClassicMember observer = newMember();
    eventually().until(() -> consumer.output().lines().anyMatch("a"::equals));

    assertThat(run("kafka-consumer-groups.sh --describe --group GROUP --members --verbose"))
        .contains("console-consumer", topic + ":0");
    assertThat(run("kafka-consumer-groups.sh --describe --group GROUP --state"))
        .containsPattern("range +Stable +1");
    assertThat(run("kafka-configs.sh --describe --entity-type groups --entity-name GROUP"))
        .contains(group);
    assertThat(run("kafka-consumer-groups.sh --list --state stable --type classic"))
        .contains(group);
    consumer.process().destroy();
    consumer.exitCode();
    assertThat(observer.committed(orders).committedOffset()).isEqualTo(1);

    assertThat(run("kafka-consumer-groups.sh --delete-offsets --group GROUP --topic TOPIC"))
        .contains("Successful");
    assertThat(observer.allCommitted().topics()).isEmpty();
    observer.commit(orders, 1);
    assertThat(run("kafka-consumer-groups.sh --delete --group GROUP")).contains("successful");
    assertThat(observer.describe(5).groupState()).isEqualTo("Dead");
  }

  @Test
  void theShareToolsConsumeDescribeResetAndDelete() {
    newTopic(1).append("tea", "milk");
    run("kafka-configs.sh --alter --group GROUP --add-config share.auto.offset.reset=earliest");
    String tool = "kafka-share-groups.sh --group GROUP ";

    assertThat(run("kafka-console-share-consumer.sh --topic TOPIC --group GROUP --max-messages 2"))
        .contains("tea\nmilk\n");
    assertThat(run("kafka-groups.sh --list")).containsPattern(group + " +Share +share");
    assertThat(run("kafka-share-groups.sh --list --state")).containsPattern(group + " +Empty");
    assertThat(run(tool + "--describe")).containsPattern(topic + " +0 +2 +0");
    run(tool + "--reset-offsets --topic TOPIC --to-earliest --execute");
    assertThat(run(tool + "--describe")).containsPattern(topic + " +0 +0 +2");
    assertThat(run("kafka-share-consumer-perf-test.sh --topic TOPIC --group GROUP --num-records 2"))
        .containsPattern(", 2, \\d+");
    assertThat(run(tool + "--delete-offsets --topic TOPIC")).contains("Successful");
    assertThat(
            run(
                "kafka-verifiable-share-consumer.sh --topic TOPIC --group-id GROUP --max-messages 2"))
        .contains("records_consumed");
    assertThat(run(tool + "--delete")).contains("successful");
    assertThat(run("kafka-share-groups.sh --list")).doesNotContain(group);
  }

  @Test
  void theStreamsGroupToolDescribesResetsAndDeletes() {
    WireTopic orders = newTopic(1).append("tea", "milk");
    var member = new WireStreamsMember(newMember(), WireStreamsMember.reading("0", topic));
    member.member.findCoordinator();
    String tool = "kafka-streams-groups.sh --group GROUP ";
    WireStreamsMember.settle(member.join().awaitActive(1));

    assertThat(run("kafka-groups.sh --list")).containsPattern(group + " +Streams +streams");
    assertThat(run("kafka-streams-groups.sh --list --state")).containsPattern(group + " +Stable");
    assertThat(run(tool + "--describe --members")).contains(member.processId, "ACTIVE: 0:[0]");
    member.member.commit(orders, 2);
    assertThat(run(tool + "--describe --verbose")).containsPattern(topic + " +0 +2 .* 2 +0");
    member.leave();
    assertThat(run(tool + "--reset-offsets --input-topic TOPIC --to-offset 1 --execute"))
        .containsPattern(topic + " +0 +1");
    assertThat(newMember().committed(orders).committedOffset()).isEqualTo(1);
    assertThat(run(tool + "--delete")).contains("successful");
    assertThat(run("kafka-streams-groups.sh --list")).doesNotContain(group);
  }

  @Test
  void theTransactionToolShowsTransactionsAndAbortsOneInAPartition() {
    WireTopic orders = newTopic(1);
    WireTxnProducer producer = newProducer(false);
    producer.write(orders, "stuck");
    String tool = "kafka-transactions.sh --bootstrap-server BROKER ";

    assertThat(start(tool + "list").succeed())
        .containsPattern(producer.transactionalId + ".*Ongoing");
    assertThat(start(tool + "describe --transactional-id " + producer.transactionalId).succeed())
        .contains("Ongoing", topic + "-0");
    assertThat(start(tool + "describe-producers --topic TOPIC --partition 0").succeed())
        .containsPattern("(?m)^" + producer.id + "\\s.*\\s0\\s*$");
    assertThat(
            start(tool + "find-hanging --topic TOPIC --partition 0 --max-transaction-timeout 0")
                .succeed())
        .doesNotContain(topic);
    start(tool + "abort --topic TOPIC --partition 0 --start-offset 0").succeed();

    assertThat(orders.lastStableOffset()).isEqualTo(2);
    start(tool + "forceTerminateTransaction --transactionalId " + producer.transactionalId)
        .succeed();
    assertThat(producer.end(true)).isEqualTo(PRODUCER_FENCED);
  }

  @Test
  void thePerformanceToolsRun() {
    newTopic(2);

    assertThat(
            run(
                "kafka-producer-perf-test.sh --topic TOPIC --num-records 20000 --record-size 100 --throughput -1"))
        .contains("20000 records sent");
    assertThat(run("kafka-consumer-perf-test.sh --topic TOPIC --num-records 20000"))
        .contains(", 20000, ");
    assertThat(
            run(
                "kafka-e2e-latency.sh --topic TOPIC --num-records 20 --producer-acks all --record-size 10"))
        .contains("Avg latency");
  }

  @Test
  void theVerifiableToolsAgree() {
    newTopic(1);

    assertThat(run("kafka-verifiable-producer.sh --topic TOPIC --max-messages 100"))
        .contains("\"acked\":100");
    assertThat(
            run("kafka-verifiable-consumer.sh --topic TOPIC --group-id GROUP --max-messages 100"))
        .contains("\"maxOffset\":99");
  }
}
