package dev.odradek.compat.cluster;

import static dev.odradek.protocol.ErrorCode.NONE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.odradek.compat.BrokerTest;
import dev.odradek.compat.TopicWire;
import dev.odradek.compat.Wire;
import dev.odradek.protocol.message.MetadataRequest;
import dev.odradek.protocol.message.MetadataResponse;
import dev.odradek.server.Broker;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;

/** A test with brokers of its own, in this process. The test's topic has one partition. */
@Tag("own-broker")
abstract class ClusterTest extends BrokerTest {
  final TopicPartition first = new TopicPartition(topic, 0);
  final Map<String, String> settings =
      new HashMap<>(
          Map.of("listeners", "PLAINTEXT://localhost:0", "offsets.topic.num.partitions", "3"));
  final SortedMap<Integer, Broker> brokers = new TreeMap<>();
  @TempDir Path folder;

  abstract void start(int id);

  abstract void stop(int id);

  abstract Path folderOf(int id);

  @Override
  protected String address() {
    return address(brokers.firstKey());
  }

  String address(int id) {
    return "localhost:" + brokers.get(id).port();
  }

  @Override
  protected Wire connect(int id) {
    return closeLater(Wire.to(address(id)));
  }

  /** It knows only the brokers that run now. */
  Admin admin() {
    return closeLater(Admin.create(Map.of("bootstrap.servers", address())));
  }

  /** Its wire goes to the first of the replicas, which leads. */
  TopicWire newTopicOn(List<Integer> replicas, String... topicSettings) {
    return TopicWire.create(
        connect(replicas.get(0)), TopicWire.creation(topic, List.of(replicas), topicSettings));
  }

  MetadataResponse.MetadataResponseTopic described(int brokerId, String name) {
    try (var wire = Wire.to(address(brokerId))) {
      var request =
          new MetadataRequest()
              .allowAutoTopicCreation(false)
              .topics(List.of(new MetadataRequest.MetadataRequestTopic().name(name)));
      return wire.send(request).receive(MetadataResponse.class).topics().get(0);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  MetadataResponse.MetadataResponsePartition partition() {
    return described(brokers.firstKey(), topic).partitions().get(0);
  }

  void awaitIsr(Integer... members) {
    eventually()
        .untilAsserted(() -> assertThat(partition().isrNodes()).containsExactlyInAnyOrder(members));
  }

  /** The topic, through the broker once it leads and knows how far the topic is committed. */
  TopicWire atLeader(int id, TopicWire orders) {
    TopicWire there = orders.over(connect(id));
    eventually().until(() -> there.offsetAt(-1).errorCode() == NONE);
    return there;
  }

  Path partitionFolder(int id) {
    return folderOf(id).resolve(first.toString());
  }
}
