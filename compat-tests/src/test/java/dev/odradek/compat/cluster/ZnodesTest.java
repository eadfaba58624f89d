package dev.odradek.compat.cluster;

import static dev.odradek.protocol.ErrorCode.LEADER_NOT_AVAILABLE;
import static dev.odradek.protocol.ErrorCode.MESSAGE_TOO_LARGE;
import static dev.odradek.protocol.ErrorCode.NONE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.odradek.compat.Batch;
import dev.odradek.compat.TopicWire;
import dev.odradek.metadata.store.Node;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.NewPartitionReassignment;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What old tools, and people with a shell, do to the tree. */
class ZnodesTest extends ZooKeeperTest {
  private String node() {
    return "/brokers/topics/" + topic;
  }

  private TopicWire awaitTopic(int partitions) {
    eventually()
        .until(
            () ->
                described(1, topic).partitions().stream()
                        .filter(each -> each.leaderId() > 0)
                        .count()
                    == partitions);
    return new TopicWire(connect(), topic, described(1, topic).topicId());
  }

  @Test
  void aTopicThatIsOnlyANodeIsStartedKeepsItsRecordsWhenItsIdIsStrippedAndIsDeletedByAMark() {
    startBrokers(2);
    put(
        "/config/topics/" + topic,
        "{\"version\":1,\"config\":{\"message.format.version\":\"2.8\",\"segment.bytes\":\"100000\",\"max.message.bytes\":\"200\"}}");
    put(node(), "{\"version\":1,\"partitions\":{\"0\":[1,2]}}");
    TopicWire orders = atLeader(1, awaitTopic(1)).append("a");
    assertThat(orders.produce(Batch.of("x".repeat(200))).errorCode()).isEqualTo(MESSAGE_TOO_LARGE);

    put(node(), "{\"version\":1,\"partitions\":{\"0\":[1,2],\"1\":[2,1]}}");
    assertThat(awaitTopic(2).id()).isEqualTo(orders.id());
    assertThat(atLeader(partition().leaderId(), orders).values()).containsExactly("a");

    put("/admin/delete_topics/" + topic, "");
    eventually()
        .until(
            () ->
                tree().read("/admin/delete_topics/" + topic) == null
                    && !Files.exists(partitionFolder(2)));
    assertThat(tree().read(List.of(node(), "/config/topics/" + topic, "/topic_ids/" + orders.id())))
        .isEmpty();
  }

  @Test
  void aMarkDeletesNothingWhileDeletionIsOff() {
    settings.put("delete.topic.enable", "false");
    start(1);
    TopicWire orders = newTopic(1).append("a");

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
  void aMalformedNodeDisablesOnlyItsTopicEvenAcrossARestartAndLosesNothing(
      String template, String data) {
    start(1);
    TopicWire orders = newTopic(1).append("a");
    TopicWire other = TopicWire.create(connect(), "other", 1);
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
  void aMalformedTopicWithNodesOfSomebodysOwnCanBeDeletedAndMadeAgain() {
    start(1);
    TopicWire orders = newTopic(1).append("a");
    put(node() + "/partitions/0/state/note", "");
    put(node(), "?");

    assertThat(orders.delete()).isEqualTo(NONE);

    eventually().until(() -> tree().read(node()) == null && !Files.exists(partitionFolder(1)));
    assertThat(newTopic(1).values()).isEmpty();
  }

  @Test
  void aTreeThatHasGoneBackInTimeMakesNobodyDeleteRecords() throws Exception {
    startBrokers(2);
    TopicWire orders = newTopicOn(List.of(1)).append("a");
    Map<String, Node> copy = tree().read(List.of(node(), node() + "/partitions/0/state"));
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

    assertThat(folderOf(2).resolve("set-aside")).isDirectoryRecursivelyContaining("glob:**.log");
  }

  @Test
  void nonsenseInTheOtherNodesStopsNobody() {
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
    TopicWire old = newTopicOn(List.of(1, 2)).append("old");
    stop(2);

    assertThat(old.delete()).isEqualTo(NONE);
    put(node(), "{\"version\":1,\"partitions\":{\"0\":[1,2]}}");
    TopicWire again = atLeader(1, awaitTopic(1)).append("new");
    start(2);
    awaitIsr(1, 2);
    stop(1);

    assertThat(atLeader(2, again).values()).containsExactly("new");
    assertThat(folderOf(2).resolve("set-aside")).doesNotExist();
    assertThat(tree().children("/brokers/leftovers")).isEmpty();
  }
}
