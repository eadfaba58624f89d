package dev.odradek.integration.broker;

import static dev.odradek.protocol.ErrorCode.GROUP_ID_NOT_FOUND;
import static dev.odradek.protocol.ErrorCode.KAFKA_STORAGE_ERROR;
import static dev.odradek.protocol.ErrorCode.MESSAGE_TOO_LARGE;
import static dev.odradek.protocol.ErrorCode.NONE;
import static dev.odradek.protocol.ErrorCode.NOT_LEADER_OR_FOLLOWER;
import static dev.odradek.protocol.ErrorCode.OUT_OF_ORDER_SEQUENCE_NUMBER;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.odradek.compat.ResourceConfigs;
import dev.odradek.compat.TestBatch;
import dev.odradek.compat.WireClassicMember;
import dev.odradek.compat.WireTopic;
import dev.odradek.protocol.Uuid;
import dev.odradek.protocol.compression.Compression;
import dev.odradek.protocol.message.OffsetCommitRequest.OffsetCommitRequestPartition;
import dev.odradek.server.logging.LogLevel;
import dev.odradek.server.logging.Loggers;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.AlterConfigOp.OpType;
import org.apache.kafka.clients.admin.NewPartitions;
import org.junit.jupiter.api.Test;

/** Tests retention, the cleaner and the expiry of producers and offsets, by moving the clock. */
class LogMaintenanceTest extends OwnBrokerTestBase {
  LogMaintenanceTest() {
    config.put("connections.max.idle.ms", "-1");
  }

  private void put(WireTopic topic, String... records) {
    assertThat(
            topic.produce(TestBatch.keyed(Compression.NONE, clock.wallMs(), records)).errorCode())
        .isEqualTo(NONE);
  }

  @Test
  void theBrokersRetentionAppliesUnlessTheTopicOverridesIt() {
    config.put("log.retention.hours", "1");
    WireTopic forever = WireTopic.create(connect(), "forever", 1, "retention.ms=-1").append("a");
    WireTopic compacted = WireTopic.create(connect(), "compacted", 1, "cleanup.policy=compact");
    put(compacted, "a=1");
    WireTopic orders = newTopic(1).append("a", "b");

    clock.advance(Duration.ofHours(2));

    eventually().until(() -> orders.offsetAt(-2).offset() == 2);
    stop();
    assertThat(orders.over(connect()).produce(TestBatch.of("c")).baseOffset()).isEqualTo(2);
    assertThat(forever.over(connect()).values()).hasSize(1);
    assertThat(compacted.over(connect()).values()).hasSize(1);
  }

  @Test
  void aSizeLimitThatIsSetWhileTheBrokerRunsTakesEffectAndSurvivesARestart() {
    WireTopic orders = newTopic(1, "segment.bytes=1048576");
    IntStream.range(0, 5).forEach(i -> orders.append("x".repeat(900_000)));

    ResourceConfigs.ofBroker(admin(), "").set("log.retention.bytes=2000000");
    clock.advance(Duration.ofMinutes(5));
    eventually().until(() -> orders.offsetAt(-2).offset() == 2);

    stop();
    WireTopic again = orders.over(connect()).append("x".repeat(900_000));
    clock.advance(Duration.ofMinutes(5));
    eventually().until(() -> again.offsetAt(-2).offset() == 3);
  }

  @Test
  void aTopicWithBothPoliciesIsCompactedAndThenExpires() {
    WireTopic orders =
        newTopic(
            1,
            "cleanup.policy=compact,delete",
            "max.compaction.lag.ms=1000",
            "retention.ms=3600000");
    put(orders, "a=1", "b=1", "a=2");

    clock.advance(Duration.ofSeconds(15));
    eventually().until(() -> orders.keyedRecords().equals(List.of("b=1", "a=2")));

    eventually()
        .until(
            () -> {
              clock.advance(Duration.ofHours(1));
              return orders.offsetAt(-2).offset() == 3;
            });
  }

  @Test
  void aDamagedSegmentStopsNeitherTheCleanerNorOtherPartitions() throws IOException {
    WireTopic orders = newTopic(3, "cleanup.policy=compact", "max.compaction.lag.ms=1000");
    TestBatch twice = TestBatch.keyed(Compression.NONE, clock.wallMs(), "a=1", "a=2");
    orders.produce(twice, twice, twice);
    for (int damaged : List.of(1, 2)) {
      Path file = dir.resolve(topic + "-" + damaged + "/00000000000000000000.log");
      Files.write(file, new byte[(int) Files.size(file)]);
    }

    clock.advance(Duration.ofSeconds(15));

    eventually().until(() -> orders.keyedRecords().equals(List.of("a=2")));
    assertThat(orders.fetch(WireTopic.position(1, 0)).get(0).errorCode())
        .isEqualTo(KAFKA_STORAGE_ERROR);
    orders.wire().send(orders.fetchRequest(WireTopic.position(1, 0)), 5);
    assertThat(orders.fetched().get(0).errorCode())
        .as("for a client that knows no storage error")
        .isEqualTo(NOT_LEADER_OR_FOLLOWER);
  }

  @Test
  void theOffsetsTopicKeepsItsOwnPolicyWhateverTheDefaultIs() {
    config.put("log.cleanup.policy", "compact");
    newMember();
    ResourceConfigs offsets = ResourceConfigs.ofTopic(admin(), "__consumer_offsets");

    assertThatThrownBy(offsets.alter(AlterConfigOp.OpType.DELETE, "cleanup.policy")::get)
        .hasMessageContaining("cleanup.policy=compact");
    assertThatThrownBy(offsets.alter(AlterConfigOp.OpType.SET, "cleanup.policy=")::get)
        .hasMessageContaining("cleanup.policy=compact");
  }

  @Test
  void aLoweredSizeLimitDoesNotStopTheCleaner() {
    WireTopic orders = newTopic(1, "cleanup.policy=compact", "max.compaction.lag.ms=1000");
    put(orders, "a=1", "a=" + "x".repeat(5000));
    ResourceConfigs.ofTopic(admin(), topic).set("max.message.bytes=100");

    clock.advance(Duration.ofSeconds(15));

    eventually().until(() -> orders.keyedRecords().size() == 1);
  }

  @Test
  void theOffsetsTopicStaysSmallAndWhatWasDeletedStaysGone() throws Exception {
    config.putAll(
        Map.of("offsets.topic.num.partitions", "1", "offsets.topic.segment.bytes", "1048576"));
    WireTopic orders = newTopic(1);
    WireClassicMember member = newMember();
    var deleted = new WireClassicMember(connect(), "deleted");
    deleted.commit(orders, 1);
    assertThat(deleted.delete(2)).isEqualTo(NONE);
    for (int offset = 0; offset < 1000; offset++) {
      member.commit(
          orders,
          new OffsetCommitRequestPartition()
              .committedOffset(offset)
              .committedMetadata("x".repeat(4000)));
    }
    var offsets = new WireTopic(connect(), "__consumer_offsets", Uuid.ZERO);
    Admin admin = admin();

    clock.advance(Duration.ofSeconds(15));

    eventually()
        .until(
            () ->
                admin
                        .describeLogDirs(List.of(1))
                        .allDescriptions()
                        .get()
                        .get(1)
                        .get(dir.toString())
                        .replicaInfos()
                        .get(new org.apache.kafka.common.TopicPartition(offsets.name(), 0))
                        .size()
                    < 1_100_000);
    assertThat(
            ResourceConfigs.ofTopic(admin, offsets.name())
                .alter(OpType.SET, "cleanup.policy=delete"))
        .failsWithin(Duration.ofMinutes(1));
    stop();
    assertThat(newMember().committed(orders).committedOffset()).isEqualTo(999);
    assertThat(new WireClassicMember(connect(), "deleted").describe(6).errorCode())
        .isEqualTo(GROUP_ID_NOT_FOUND);
  }

  @Test
  void anIdleProducerIsForgotten() {
    WireTopic orders = newTopic(1);
    orders.produce(TestBatch.of("a").withProducer(7, 0, 0));
    assertThat(orders.produce(TestBatch.of("b").withProducer(7, 0, 5)).errorCode())
        .isEqualTo(OUT_OF_ORDER_SEQUENCE_NUMBER);

    clock.advance(Duration.ofHours(25));

    eventually()
        .until(() -> orders.produce(TestBatch.of("b").withProducer(7, 0, 5)).errorCode() == NONE);
  }

  @Test
  void aWriteAcknowledgedAfterAnFsyncSurvivesAPowerLoss() throws IOException {
    config.put("log.flush.interval.messages", "1");
    WireTopic orders = newTopic(1);
    orders.produce(orders.produceRequest(TestBatch.of("a")).acks((short) 1), 9);
    newMember().commit(orders, 1);

    disk.crashAfter(0);
    stop();
    disk.crashAfter(Long.MAX_VALUE);
    disk.losePower();

    assertThat(orders.over(connect()).values()).containsExactly("a");
    assertThat(newMember().committed(orders).committedOffset()).isEqualTo(1);
  }

  @Test
  void changedConfigsPartitionCountsLogLevelsAndStartOffsetsSurviveARestart() throws Exception {
    WireTopic orders = newTopic(1).append("a", "b");
    Admin admin = admin();
    ResourceConfigs.ofTopic(admin, topic).set("max.message.bytes=100");
    ResourceConfigs.ofLoggers(admin, "1").set("dev.odradek.replica=ERROR");
    admin.createPartitions(Map.of(topic, NewPartitions.increaseTo(2))).all().get();
    orders.deleteRecordsBefore(1, 2);

    stop();
    assertThat(Loggers.levelOf("dev.odradek.replica")).isEqualTo(LogLevel.WARN);

    orders = orders.over(connect());
    orders.wire().send(orders.produceRequest(TestBatch.of("x".repeat(100)), TestBatch.of("c")));
    assertThat(orders.produced())
        .extracting(each -> each.errorCode())
        .containsExactly(MESSAGE_TOO_LARGE, NONE);
    assertThat(orders.offsetAt(-2).offset()).isEqualTo(1);
    assertThat(
            java.util.logging.Logger.getLogger("dev.odradek.replica.Partition")
                .isLoggable(java.util.logging.Level.WARNING))
        .isFalse();
  }
}
