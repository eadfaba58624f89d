package dev.odradek.integration.cluster;

import static dev.odradek.protocol.ErrorCode.NONE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.odradek.compat.BrokerTestBase;
import dev.odradek.compat.WireClient;
import dev.odradek.compat.WireTopic;
import dev.odradek.protocol.message.MetadataRequest;
import dev.odradek.protocol.message.MetadataResponse;
import dev.odradek.server.broker.Broker;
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
import org.junit.jupiter.api.io.TempDir;

/**
 * The base of tests with several in-process brokers of their own. The test's topic has one
 * partition.
 */
abstract class MultiBrokerTestBase extends BrokerTestBase {
  final TopicPartition first = new TopicPartition(topic, 0);
  final Map<String, String> config =
      new HashMap<>(
          Map.of("listeners", "PLAINTEXT://localhost:0", "offsets.topic.num.partitions", "3"));
  final SortedMap<Integer, Broker> brokers = new TreeMap<>();
  @TempDir Path dir;

  abstract void start(int id);

  abstract void stop(int id);

  abstract Path logDirOf(int id);

  @Override
  protected String address() {
    return address(brokers.firstKey());
  }

  String address(int id) {
    return "localhost:" + brokers.get(id).port();
  }

  @Override
  protected WireClient connect(int id) {
    return closeLater(WireClient.to(address(id)));
  }

  /** Returns an admin client that bootstraps from a broker that is running. */
  Admin admin() {
    return closeLater(Admin.create(Map.of("bootstrap.servers", address())));
  }

  /** Creates the test's topic on these replicas, and connects to the first, which is the leader. */
  WireTopic newTopicOn(List<Integer> replicas, String... topicConfigs) {
    return WireTopic.create(
        connect(replicas.get(0)), WireTopic.createRequest(topic, List.of(replicas), topicConfigs));
  }

  MetadataResponse.MetadataResponseTopic described(int brokerId, String name) {
    try (var wire = WireClient.to(address(brokerId))) {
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

  /**
   * Connects to the broker, and waits until it leads the partition and knows its high watermark.
   */
  WireTopic atLeader(int id, WireTopic orders) {
    WireTopic there = orders.over(connect(id));
    eventually().until(() -> there.offsetAt(-1).errorCode() == NONE);
    return there;
  }

  Path partitionDir(int id) {
    return logDirOf(id).resolve(first.toString());
  }
}
