package dev.odradek.assurance.upgrade;

import static dev.odradek.assurance.faults.ProcessCluster.BROKERS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.odradek.assurance.faults.ProcessCluster;
import dev.odradek.assurance.faults.ShareWorkload;
import dev.odradek.compat.BrokerTestBase;
import dev.odradek.compat.WireClient;
import dev.odradek.compat.WireShareMember;
import dev.odradek.compat.WireTopic;
import dev.odradek.metadata.cluster.FeatureLevels;
import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.Uuid;
import dev.odradek.protocol.message.ApiVersionsRequest;
import dev.odradek.protocol.message.ApiVersionsResponse;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/**
 * Has share consumers try throughout an upgrade. They must leave no trace while the cluster has a
 * broker that could not read it, and get every record afterwards.
 */
final class ShareGroupCheck implements AutoCloseable {
  private static final String GROUP = "queue";
  private static final String FEATURE = "share.version";

  /** The last release reads the record types of {@code __consumer_offsets} up to this one. */
  private static final short LAST_KNOWN_TYPE = 8;

  private final ProcessCluster cluster;
  private final ShareWorkload consumers;
  private final Set<Integer> upgraded = new TreeSet<>();

  ShareGroupCheck(ProcessCluster cluster) {
    this.cluster = cluster;
    consumers = new ShareWorkload(cluster.addresses(), GROUP);
  }

  /** Starts the consumers. Their topic has to exist, or they would have it created. */
  void begin() {
    consumers.startStockConsumers();
  }

  /** The last release rejects the configs of share groups, so the first new broker stores them. */
  void onUpgraded(int id) throws IOException {
    if (upgraded.isEmpty()) {
      consumers.configureAt(cluster.address(id));
    }
    upgraded.add(id);
  }

  /** Checks the brokers that run, while the one with this id is down for its upgrade. */
  void assertOffWithout(int stopped) throws IOException {
    int rejections = consumers.rejections();
    BrokerTestBase.eventually()
        .alias("a further attempt")
        .until(() -> consumers.rejections() > rejections);
    assertThat(consumers.hasRecords()).isFalse();
    for (int id : BROKERS) {
      if (id != stopped) {
        assertOffAt(id);
      }
    }
    try (var reader =
        new KafkaConsumer<>(
            Map.of("bootstrap.servers", cluster.addresses(), "auto.offset.reset", "earliest"),
            new ByteArrayDeserializer(),
            new ByteArrayDeserializer())) {
      assertThat(reader.listTopics()).doesNotContainKey("__share_group_state");
      assertThat(groupRecordTypes(reader)).isNotEmpty().allMatch(type -> type <= LAST_KNOWN_TYPE);
    }
  }

  private void assertOffAt(int id) throws IOException {
    assertThat(levelAt(id)).as("%s at broker %d", FEATURE, id).isZero();
    assertThat(cluster.nodes().get(id).output()).doesNotContain("is offline until");
    if (upgraded.contains(id)) {
      // The consumers' coordinator may be an old broker, so each new one is asked directly.
      try (var wire = WireClient.to(cluster.address(id))) {
        var member = new WireShareMember(new WireTopic(wire, "audited", Uuid.ZERO), GROUP);
        assertThat(member.send(member.heartbeatRequest()).errorCode())
            .isEqualTo(ErrorCode.UNSUPPORTED_VERSION);
        assertThat(member.send(member.fetchRequest(1)).errorCode())
            .isEqualTo(ErrorCode.UNSUPPORTED_VERSION);
      }
    }
  }

  private static Set<Short> groupRecordTypes(KafkaConsumer<byte[], byte[]> reader) {
    List<TopicPartition> partitions =
        reader.partitionsFor("__consumer_offsets").stream()
            .map(each -> new TopicPartition(each.topic(), each.partition()))
            .toList();
    reader.assign(partitions);
    Map<TopicPartition, Long> ends = reader.endOffsets(partitions);
    Set<Short> types = new TreeSet<>();
    BrokerTestBase.eventually()
        .until(
            () -> {
              reader
                  .poll(Duration.ofMillis(100))
                  .forEach(record -> types.add(ByteBuffer.wrap(record.key()).getShort()));
              return partitions.stream().allMatch(each -> reader.position(each) >= ends.get(each));
            });
    return types;
  }

  private int levelAt(int id) throws IOException {
    try (var wire = WireClient.to(cluster.address(id))) {
      var request = new ApiVersionsRequest().clientSoftwareName("test").clientSoftwareVersion("1");
      return wire.send(request, 4).receive(ApiVersionsResponse.class).finalizedFeatures().stream()
          .filter(feature -> feature.name().equals(FEATURE))
          .mapToInt(feature -> feature.maxVersionLevel())
          .sum();
    }
  }

  void assertOn() {
    for (int id : BROKERS) {
      BrokerTestBase.eventually()
          .alias(FEATURE + " at broker " + id)
          .until(() -> levelAt(id) == FeatureLevels.SUPPORTED.get(FEATURE));
    }
    consumers.assertProgress();
  }

  void finish(long records) {
    consumers.finish(records);
  }

  @Override
  public void close() {
    consumers.close();
  }
}
