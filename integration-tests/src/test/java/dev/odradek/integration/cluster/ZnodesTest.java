package dev.odradek.integration.cluster;

import static dev.odradek.protocol.ErrorCode.LEADER_NOT_AVAILABLE;
import static dev.odradek.protocol.ErrorCode.MESSAGE_TOO_LARGE;
import static dev.odradek.protocol.ErrorCode.NONE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.odradek.compat.TestBatch;
import dev.odradek.compat.WireTopic;
import dev.odradek.metadata.store.ZNode;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.NewPartitionReassignment;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Tests how brokers react when old tools, or operators with a ZooKeeper shell, write znodes
 * directly.
 */
class ZnodesTest extends ZooKeeperTestBase {
  private String topicZnode() {
    return "/brokers/topics/" + topic;
  }

  private WireTopic awaitTopic(int partitions) {
    eventually()
        .until(
            () ->
                described(1, topic).partitions().stream()
                        .filter(each -> each.leaderId() > 0)
                        .count()
                    == partitions);
    return new WireTopic(connect(), topic, described(1, topic).topicId());
  }

  @Test
  void aTopicIsCreatedGrownAndDeletedByWritingZnodes() {
    startBrokers(2);
    put(
        "/config/topics/" + topic,
        "{\"version\":1,\"config\":{\"message.format.version\":\"2.8\",\"segment.bytes\":\"100000\",\"max.message.bytes\":\"200\"}}");
    put(topicZnode(), "{\"version\":1,\"partitions\":{\"0\":[1,2]}}");
    WireTopic orders = atLeader(1, awaitTopic(1)).append("a");
    assertThat(orders.produce(TestBatch.of("x".repeat(200))).errorCode())
        .isEqualTo(MESSAGE_TOO_LARGE);

    put(topicZnode(), "{\"version\":1,\"partitions\":{\"0\":[1,2],\"1\":[2,1]}}");
    assertThat(awaitTopic(2).id()).isEqualTo(orders.id());
    assertThat(atLeader(partition().leaderId(), orders).values()).containsExactly("a");

    put("/admin/delete_topics/" + topic, "");
    eventually()
        .until(
            () ->
                tree().read("/admin/delete_topics/" + topic) == null
                    && !Files.exists(partitionDir(2)));
    assertThat(
            tree()
                .read(
                    List.of(topicZnode(), "/config/topics/" + topic, "/topic_ids/" + orders.id())))
        .isEmpty();
  }

  @Test
  void aDeleteTopicsZnodeDeletesNothingWhileDeletionIsOff() {
    config.put("delete.topic.enable", "false");
    start(1);
    WireTopic orders = newTopic(1).append("a");

    put("/admin/delete_topics/" + topic, "");

    eventually().until(() -> tree().read("/admin/delete_topics/" + topic) == null);
    assertThat(orders.values()).containsExactly("a");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          /brokers/topics/T                    | not JSON
          /brokers/topics/T                    | {"partitions":{"0":[7]},"topic_id":"ID"}
          /brokers/topics/T/partitions/0/state | {"leader":"one"}
          /config/topics/T                     | {"config":{"retention.ms":"soon"}}
          """)
  void aMalformedZnodeDisablesOnlyItsTopicEvenAcrossARestartAndLosesNothing(
      String template, String data) {
    start(1);
    WireTopic orders = newTopic(1).append("a");
    WireTopic other = WireTopic.create(connect(), "other", 1);
    newMember().commit(orders, 1);
    String path = template.replace("/T", "/" + topic);
    String sound = tree().read(path).data();

    put(path, data.replace("ID", orders.id().toString()));
    eventually().until(() -> described(1, topic).errorCode() == LEADER_NOT_AVAILABLE);
    other.append("b");
    stop(1);
    start(1);
    assertThat(other.over(connect()).values()).containsExactly("b");
    assertThat(newMember().committed(orders).committedOffset()).isEqualTo(1);
    put(path, sound);

    assertThat(atLeader(1, orders).append("c").values()).containsExactly("a", "c");
  }

  @Test
  void aMalformedTopicWithForeignChildZnodesCanBeDeletedAndRecreated() {
    start(1);
    WireTopic orders = newTopic(1).append("a");
    put(topicZnode() + "/partitions/0/state/note", "");
    put(topicZnode(), "?");

    assertThat(orders.delete()).isEqualTo(NONE);

    eventually().until(() -> tree().read(topicZnode()) == null && !Files.exists(partitionDir(1)));
    assertThat(newTopic(1).values()).isEmpty();
  }

  @Test
  void restoringOlderZnodesMakesNoBrokerDeleteRecords() throws Exception {
    startBrokers(2);
    WireTopic orders = newTopicOn(List.of(1)).append("a");
    Map<String, ZNode> copy =
        tree().read(List.of(topicZnode(), topicZnode() + "/partitions/0/state"));
    admin()
        .alterPartitionReassignments(
            Map.of(first, Optional.of(new NewPartitionReassignment(List.of(2)))))
        .all()
        .get();
    atLeader(2, orders);
    stop(1);
    stop(2);

    copy.forEach((path, old) -> put(path, old.data()));
    startBrokers(2);

    assertThat(logDirOf(2).resolve("set-aside")).isDirectoryRecursivelyContaining("glob:**.log");
  }

  @Test
  void otherMalformedZnodesStopNoBroker() {
    start(1);

    Stream.of(
            "/brokers/ids/7",
            "/brokers/ids/seven",
            "/config/brokers/1",
            "/controller",
            "/brokers/topics/not a name",
            "/topic_ids/x")
        .forEach(path -> put(path, "?"));
    put(
        "/config/brokers/<default>",
        "{\"config\":{\"log.retention.ms\":\"soon\",\"no.such\":\"1\"}}");
    start(2);

    assertThat(newTopicOn(List.of(2, 1)).append("a").values()).containsExactly("a");
  }

  @Test
  void aTopicThatWasDeletedAndMadeAgainWhileABrokerWasAwayLeavesNothingOnIt() {
    startBrokers(2);
    WireTopic old = newTopicOn(List.of(1, 2)).append("old");
    stop(2);

    assertThat(old.delete()).isEqualTo(NONE);
    put(topicZnode(), "{\"version\":1,\"partitions\":{\"0\":[1,2]}}");
    WireTopic again = atLeader(1, awaitTopic(1)).append("new");
    start(2);
    awaitIsr(1, 2);
    stop(1);

    assertThat(atLeader(2, again).values()).containsExactly("new");
    assertThat(logDirOf(2).resolve("set-aside")).doesNotExist();
    assertThat(tree().children("/brokers/leftovers")).isEmpty();
  }
}
