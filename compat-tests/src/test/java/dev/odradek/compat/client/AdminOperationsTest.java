package dev.odradek.compat.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.odradek.compat.DiffersFromKafka;
import dev.odradek.compat.ResourceConfigs;
import dev.odradek.compat.WireTopic;
import dev.odradek.protocol.compression.Compression;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp.OpType;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.ConfigEntry.ConfigSource;
import org.apache.kafka.clients.admin.CreatePartitionsOptions;
import org.apache.kafka.clients.admin.FeatureMetadata;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.admin.ProducerState;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.TopicPartitionReplica;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AdminOperationsTest extends ClientTestBase {
  private String brokerId() {
    return String.valueOf(connect().metadata().brokers().get(0).nodeId());
  }

  @Test
  void aTopicGrowsButNeverShrinks() throws Exception {
    newTopic(2);
    Admin admin = admin();
    Function<NewPartitions, KafkaFuture<Void>> grow =
        more -> admin.createPartitions(Map.of(topic, more)).all();

    assertThat(failureOf(grow.apply(NewPartitions.increaseTo(2))))
        .isEqualTo("InvalidPartitionsException");
    assertThat(failureOf(grow.apply(NewPartitions.increaseTo(1))))
        .isEqualTo("InvalidPartitionsException");
    assertThat(failureOf(grow.apply(NewPartitions.increaseTo(3, List.of(List.of(999))))))
        .isEqualTo("InvalidReplicaAssignmentException");
    assertThat(failureOf(grow.apply(NewPartitions.increaseTo(4, List.of(List.of(1))))))
        .isEqualTo("InvalidReplicaAssignmentException");
    assertThat(
            failureOf(
                admin.createPartitions(Map.of(topic + "x", NewPartitions.increaseTo(3))).all()))
        .isEqualTo("UnknownTopicOrPartitionException");
    admin
        .createPartitions(
            Map.of(topic, NewPartitions.increaseTo(9)),
            new CreatePartitionsOptions().validateOnly(true))
        .all()
        .get();
    grow.apply(NewPartitions.increaseTo(3)).get();

    assertThat(producer().send(new ProducerRecord<>(topic, 2, null, "a")).get().offset()).isZero();
    assertThat(producer().partitionsFor(topic)).hasSize(3);
  }

  @Test
  void anIncrementalChangeTouchesOnlyWhatItNames() {
    newTopic(1, "retention.ms=5000000", "segment.ms=6000000");

    ResourceConfigs configs =
        ResourceConfigs.ofTopic(admin(), topic)
            .change(OpType.DELETE, "segment.ms")
            .change(OpType.APPEND, "cleanup.policy=compact");
    configs.awaitValue("cleanup.policy", "delete,compact");
    configs
        .change(OpType.SUBTRACT, "cleanup.policy=delete")
        .awaitValue("cleanup.policy", "compact");

    assertThat(configs.get("retention.ms").value()).isEqualTo("5000000");
    assertThat(configs.get("segment.ms").source()).isEqualTo(ConfigSource.DEFAULT_CONFIG);
  }

  @Test
  void aBadChangeGetsItsErrorAndChangesNothing() {
    newTopic(1);
    ResourceConfigs configs = ResourceConfigs.ofTopic(admin(), topic);

    assertThat(
            Stream.of(
                    configs.alter(OpType.SET, "segment.ms=5", "retension.ms=1"),
                    configs.alter(OpType.SET, "segment.ms=5", "retention.ms=soon"),
                    configs.alter(OpType.SET, "segment.ms=5", "min.cleanable.dirty.ratio=2"),
                    configs.alter(OpType.SET, "min.compaction.lag.ms=9", "max.compaction.lag.ms=8"),
                    configs.alter(OpType.SET, "remote.storage.enable=true"),
                    configs.alter(OpType.APPEND, "cleanup.policy=shred"),
                    configs.alter(OpType.APPEND, "retention.ms=1"))
                .map(ClientTestBase::failureOf))
        .containsOnly("InvalidConfigurationException");
    assertThat(failureOf(configs.alter(OpType.SET, "segment.ms")))
        .isEqualTo("InvalidRequestException");
    assertThat(failureOf(configs.alter(OpType.SET, "segment.ms=5", "segment.ms=6")))
        .isEqualTo("InvalidRequestException");
    assertThat(
            failureOf(
                ResourceConfigs.ofTopic(configs.admin(), topic + "x")
                    .alter(OpType.SET, "segment.ms=5")))
        .isEqualTo("UnknownTopicOrPartitionException");
    assertThat(configs.get("segment.ms").source()).isEqualTo(ConfigSource.DEFAULT_CONFIG);
  }

  @Test
  void aTopicInheritsFromItsBrokerAndThenFromAllBrokers() {
    newTopic(1);
    Admin admin = admin();
    ResourceConfigs all = ResourceConfigs.ofBroker(admin, "").set("log.index.interval.bytes=4001");
    List<ResourceConfigs> own = // Any broker may be the one that describes the topic.
        connect().metadata().brokers().stream()
            .map(
                broker ->
                    ResourceConfigs.ofBroker(admin, String.valueOf(broker.nodeId()))
                        .set("log.index.interval.bytes=4002"))
            .toList();
    ResourceConfigs ofTopic =
        ResourceConfigs.ofTopic(admin, topic).awaitValue("index.interval.bytes", "4002");

    assertThat(ofTopic.get("index.interval.bytes").synonyms())
        .extracting(ConfigEntry.ConfigSynonym::value, ConfigEntry.ConfigSynonym::source)
        .containsExactly(
            tuple("4002", ConfigSource.DYNAMIC_BROKER_CONFIG),
            tuple("4001", ConfigSource.DYNAMIC_DEFAULT_BROKER_CONFIG),
            tuple("4096", ConfigSource.DEFAULT_CONFIG));
    assertThat(all.get("log.index.interval.bytes").value()).isEqualTo("4001");
    assertThat(own.get(0).get("log.index.interval.bytes").isReadOnly()).isFalse();

    own.forEach(broker -> broker.change(OpType.DELETE, "log.index.interval.bytes"));
    ofTopic.awaitValue("index.interval.bytes", "4001");
    all.change(OpType.DELETE, "log.index.interval.bytes");
    ofTopic.awaitValue("index.interval.bytes", "4096");
  }

  @Test
  void aBrokerRejectsWhatNeedsARestartOrIsOutOfRange() {
    ResourceConfigs own = ResourceConfigs.ofBroker(admin(), brokerId());

    assertThat(own.get("log.retention.hours").isReadOnly()).isTrue();
    assertThat(
            Stream.of(
                    "log.retention.hours=1",
                    "log.segment.bytes=1",
                    "log.retention.ms=soon",
                    "log.retention.ms=0")
                .map(edit -> failureOf(own.alter(OpType.SET, edit))))
        .containsOnly("InvalidRequestException");
  }

  @Test
  @DiffersFromKafka
  void aLoggerTakesALevelAndNothingElse() {
    ResourceConfigs loggers =
        ResourceConfigs.ofLoggers(admin(), brokerId()).set("kafka.request.logger=FATAL");

    assertThat(loggers.get("kafka.request.logger").value()).isEqualTo("FATAL");
    assertThat(loggers.get("kafka.request.logger").source())
        .isEqualTo(ConfigSource.DYNAMIC_BROKER_LOGGER_CONFIG);
    assertThat(failureOf(loggers.alter(OpType.SET, "kafka.request.logger=LOUD")))
        .isEqualTo("InvalidConfigurationException");
    assertThat(failureOf(loggers.alter(OpType.SET, "no.such.logger=INFO")))
        .isEqualTo("InvalidConfigurationException");
    assertThat(failureOf(loggers.alter(OpType.APPEND, "kafka.request.logger=INFO")))
        .isEqualTo("InvalidRequestException");
    assertThat(failureOf(loggers.alter(OpType.DELETE, "root")))
        .isEqualTo("InvalidRequestException");
  }

  @Test
  void aConsumerThatWasOvertakenByDeletionResetsToTheNewStart() throws Exception {
    newTopic(1).append("a", "b", "c");
    var consumer = consumer();
    consumer.assign(List.of(first));
    consumer.seek(first, 0);

    assertThat(
            admin()
                .deleteRecords(Map.of(first, RecordsToDelete.beforeOffset(2)))
                .lowWatermarks()
                .get(first)
                .get()
                .lowWatermark())
        .isEqualTo(2);

    assertThat(values(consumer, 1)).containsExactly("c");
  }

  @Test
  void aLogDirShowsItsPartitionsAndItsSpace() throws Exception {
    int sizeBytes = newTopic(1).append("a").batches().get(0).sizeBytes();
    int broker = Integer.parseInt(brokerId());
    Admin admin = admin();

    var dirs = admin.describeLogDirs(List.of(broker)).allDescriptions().get().get(broker);

    assertThat(dirs.values())
        .singleElement()
        .satisfies(
            dir -> {
              assertThat(dir.replicaInfos().get(first).size()).isEqualTo(sizeBytes);
              assertThat(dir.usableBytes().orElseThrow())
                  .isBetween(1L, dir.totalBytes().orElseThrow());
            });
    var replica = new TopicPartitionReplica(topic, 0, broker);
    assertThat(failureOf(admin.alterReplicaLogDirs(Map.of(replica, "/no/such/folder")).all()))
        .isEqualTo("LogDirNotFoundException");
  }

  @Test
  void producersAreDescribed() throws Exception {
    var producer = producer();
    producer.send(new ProducerRecord<>(topic, "a")).get();
    long timestamp = producer.send(new ProducerRecord<>(topic, "b")).get().timestamp();

    assertThat(admin().describeProducers(List.of(first)).all().get().get(first).activeProducers())
        .extracting(
            ProducerState::lastSequence,
            ProducerState::lastTimestamp,
            ProducerState::currentTransactionStartOffset)
        .containsExactly(tuple(1, timestamp, OptionalLong.empty()));
  }

  @Test
  void onlyOffsetsAndGroupsThatNoMemberUsesCanBeDeleted() throws Exception {
    newTopic(1).append("a");
    var unused = new TopicPartition(WireTopic.create(connect(), topic + "b", 1).name(), 0);
    var consumer = consumer();
    consumer.subscribe(List.of(topic));
    poll(consumer, 1);
    consumer.commitSync(Map.of(first, new OffsetAndMetadata(1), unused, new OffsetAndMetadata(0)));
    Admin admin = admin();

    var deletion = admin.deleteConsumerGroupOffsets(group, Set.of(first, unused));
    deletion.partitionResult(unused).get();
    assertThat(failureOf(deletion.partitionResult(first)))
        .isEqualTo("GroupSubscribedToTopicException");
    assertThat(admin.listConsumerGroupOffsets(group).partitionsToOffsetAndMetadata().get())
        .containsOnlyKeys(first);
    assertThat(failureOf(admin.deleteConsumerGroups(List.of(group)).all()))
        .isEqualTo("GroupNotEmptyException");

    consumer.close();
    admin.deleteConsumerGroups(List.of(group)).all().get();
    assertThat(admin.listConsumerGroupOffsets(group).partitionsToOffsetAndMetadata().get())
        .isEmpty();
    assertThat(failureOf(admin.deleteConsumerGroups(List.of(group)).all()))
        .isEqualTo("GroupIdNotFoundException");
    assertThat(failureOf(admin.deleteConsumerGroupOffsets(group, Set.of(first)).all()))
        .isEqualTo("GroupIdNotFoundException");
  }

  @Test
  void featuresHaveLevels() throws Exception {
    FeatureMetadata features = admin().describeFeatures().featureMetadata().get();

    assertThat(features.finalizedFeatures().get("metadata.version").maxVersionLevel())
        .isEqualTo((short) 33);
    assertThat(features.supportedFeatures())
        .containsKeys("metadata.version", "transaction.version");
  }

  @ParameterizedTest
  @CsvSource({
    "gzip,uncompressed,NONE",
    "none,gzip,GZIP",
    "zstd,snappy,SNAPPY",
    "snappy,lz4,LZ4",
    "lz4,zstd,ZSTD"
  })
  void aTopicsCodecChangesNothingThatAConsumerSees(
      String sent, String topicCodec, Compression stored) throws Exception {
    WireTopic orders =
        newTopic(
            1,
            "compression.type=" + topicCodec,
            "compression.lz4.level=12",
            "compression.gzip.level=1");
    var record =
        new ProducerRecord<String, String>(
            topic, 0, 1234L, null, "x".repeat(100_000), List.of(new RecordHeader("h", null)));
    var producer = producer("compression.type=" + sent);
    producer.send(record).get();
    producer.send(new ProducerRecord<>(topic, "k", null)).get();
    var consumer = consumer();
    consumer.assign(List.of(first));

    assertThat(poll(consumer, 2))
        .extracting(
            ConsumerRecord::key,
            ConsumerRecord::value,
            each -> each.headers().toArray().length,
            each -> each.timestamp() == 1234)
        .containsExactly(tuple(null, record.value(), 1, true), tuple("k", null, 0, false));
    assertThat(orders.batches())
        .allMatch(batch -> batch.compression() == stored && batch.hasProducerId());
  }
}
