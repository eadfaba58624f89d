package dev.odradek.compat.wire;

import static dev.odradek.protocol.ErrorCode.GROUP_ID_NOT_FOUND;
import static dev.odradek.protocol.ErrorCode.INVALID_REQUEST;
import static dev.odradek.protocol.ErrorCode.INVALID_TOPIC_EXCEPTION;
import static dev.odradek.protocol.ErrorCode.LOG_DIR_NOT_FOUND;
import static dev.odradek.protocol.ErrorCode.MESSAGE_TOO_LARGE;
import static dev.odradek.protocol.ErrorCode.NONE;
import static dev.odradek.protocol.ErrorCode.NON_EMPTY_GROUP;
import static dev.odradek.protocol.ErrorCode.OFFSET_OUT_OF_RANGE;
import static dev.odradek.protocol.ErrorCode.POLICY_VIOLATION;
import static dev.odradek.protocol.ErrorCode.UNSUPPORTED_VERSION;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.odradek.compat.DiffersFromKafka;
import dev.odradek.compat.SharedBrokerTestBase;
import dev.odradek.compat.TestBatch;
import dev.odradek.compat.WireClassicMember;
import dev.odradek.compat.WireClient;
import dev.odradek.compat.WireTopic;
import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.Uuid;
import dev.odradek.protocol.compression.Compression;
import dev.odradek.protocol.message.AlterConfigsRequest;
import dev.odradek.protocol.message.AlterConfigsRequest.AlterConfigsResource;
import dev.odradek.protocol.message.AlterConfigsRequest.AlterableConfig;
import dev.odradek.protocol.message.AlterConfigsResponse;
import dev.odradek.protocol.message.AlterReplicaLogDirsRequest;
import dev.odradek.protocol.message.AlterReplicaLogDirsResponse;
import dev.odradek.protocol.message.ApiKey;
import dev.odradek.protocol.message.CreatePartitionsRequest;
import dev.odradek.protocol.message.CreatePartitionsResponse;
import dev.odradek.protocol.message.CreateTopicsResponse;
import dev.odradek.protocol.message.DescribeClientQuotasRequest;
import dev.odradek.protocol.message.DescribeClientQuotasResponse;
import dev.odradek.protocol.message.DescribeLogDirsRequest;
import dev.odradek.protocol.message.DescribeLogDirsResponse;
import dev.odradek.protocol.message.ListConfigResourcesRequest;
import dev.odradek.protocol.message.ListConfigResourcesResponse;
import dev.odradek.protocol.message.ListConfigResourcesResponse.ConfigResource;
import dev.odradek.protocol.message.OffsetDeleteRequest;
import dev.odradek.protocol.message.OffsetDeleteResponse;
import java.util.List;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class AdminProtocolTest extends SharedBrokerTestBase {
  private ErrorCode replaceConfigs(int type, String name, String key, String value, int version) {
    var request =
        new AlterConfigsRequest()
            .resources(
                List.of(
                    new AlterConfigsResource()
                        .resourceType((byte) type)
                        .resourceName(name)
                        .configs(List.of(new AlterableConfig().name(key).value(value)))));
    return connect()
        .send(request, version)
        .receive(AlterConfigsResponse.class)
        .responses()
        .get(0)
        .errorCode();
  }

  @Test
  void alterConfigsReplacesTheWholeSetAtEveryVersionAndTakesEffect() {
    WireTopic orders = newTopic(1, "max.message.bytes=100");
    assertThat(orders.produce(TestBatch.of("x".repeat(100))).errorCode())
        .isEqualTo(MESSAGE_TOO_LARGE);

    for (int version : connect().versions(ApiKey.ALTER_CONFIGS)) {
      assertThat(replaceConfigs(2, topic, "retention.ms", "-1", version)).isEqualTo(NONE);
    }

    eventually().until(() -> orders.produce(TestBatch.of("x".repeat(100))).errorCode() == NONE);
    assertThat(replaceConfigs(2, topic, "retention.ms", null, 2)).isEqualTo(INVALID_REQUEST);
    assertThat(replaceConfigs(8, "1", "root", "INFO", 2)).isEqualTo(INVALID_REQUEST);
  }

  @Test
  void recordsAreDeletedAtEveryVersionUpToTheHighWatermark() {
    WireTopic orders = newTopic(1);
    orders.produce(TestBatch.of("a", "b", "c", "d", "e"));

    for (int version : connect().versions(ApiKey.DELETE_RECORDS)) {
      assertThat(orders.deleteRecordsBefore(version + 1, version).lowWatermark())
          .isEqualTo(version + 1);
    }

    assertThat(orders.deleteRecordsBefore(1, 2).lowWatermark()).isEqualTo(3);
    assertThat(orders.fetch(WireTopic.position(0, 2)).get(0).errorCode())
        .isEqualTo(OFFSET_OUT_OF_RANGE);
    assertThat(orders.fetch(WireTopic.position(0, 3)).get(0).logStartOffset()).isEqualTo(3);
    assertThat(orders.offsetAt(0).offset()).isEqualTo(3);
    assertThat(orders.deleteRecordsBefore(6, 2).errorCode()).isEqualTo(OFFSET_OUT_OF_RANGE);
    assertThat(orders.deleteRecordsBefore(-2, 2).errorCode()).isEqualTo(OFFSET_OUT_OF_RANGE);
    assertThat(orders.deleteRecordsBefore(-1, 2).lowWatermark()).isEqualTo(5);
  }

  @Test
  void recordsOfCompactedAndInternalTopicsCannotBeDeleted() {
    WireTopic compacted = newTopic(1, "cleanup.policy=compact");
    newMember();

    assertThat(compacted.deleteRecordsBefore(0, 2).errorCode()).isEqualTo(POLICY_VIOLATION);
    assertThat(
            new WireTopic(connect(), "__consumer_offsets", Uuid.ZERO)
                .deleteRecordsBefore(0, 2)
                .errorCode())
        .isEqualTo(INVALID_TOPIC_EXCEPTION);
  }

  @Test
  void aTopicThatCouldNotExistIsUnknownToThoseWhoWouldGrowIt() {
    assertThat(grow("bad name!", 2, 3)).isEqualTo(ErrorCode.UNKNOWN_TOPIC_OR_PARTITION);
  }

  @Test
  void quotasOfAddressesCannotBeAskedForTogetherWithThoseOfUsers() {
    var request =
        new DescribeClientQuotasRequest()
            .components(
                Stream.of("ip", "user")
                    .map(
                        type ->
                            new DescribeClientQuotasRequest.ComponentData()
                                .entityType(type)
                                .match("a"))
                    .toList());

    assertThat(connect().send(request).receive(DescribeClientQuotasResponse.class).errorCode())
        .isEqualTo(ErrorCode.INVALID_REQUEST);
  }

  private ErrorCode grow(String name, int count, int version) {
    var request =
        new CreatePartitionsRequest()
            .timeoutMs(30_000)
            .topics(
                List.of(
                    new CreatePartitionsRequest.CreatePartitionsTopic()
                        .name(name)
                        .count(count)
                        .assignments(null)));
    return connect()
        .send(request, version)
        .receive(CreatePartitionsResponse.class)
        .results()
        .get(0)
        .errorCode();
  }

  @Test
  void partitionsAreAddedAndLogDirsDescribedAtEveryVersion() {
    WireClient wire = newTopic(1).wire();
    for (int version : wire.versions(ApiKey.CREATE_PARTITIONS)) {
      assertThat(grow(topic, version + 2, version)).isEqualTo(NONE);
    }
    var request =
        new DescribeLogDirsRequest()
            .topics(
                List.of(
                    new DescribeLogDirsRequest.DescribableLogDirTopic()
                        .topic(topic)
                        .partitions(List.of(0))));
    for (int version : wire.versions(ApiKey.DESCRIBE_LOG_DIRS)) {
      assertThat(
              wire.send(request, version)
                  .receive(DescribeLogDirsResponse.class)
                  .results()
                  .get(0)
                  .topics()
                  .get(0)
                  .partitions())
          .hasSize(1);
    }
    var move =
        new AlterReplicaLogDirsRequest()
            .dirs(
                List.of(
                    new AlterReplicaLogDirsRequest.AlterReplicaLogDir()
                        .path("/nowhere")
                        .topics(
                            List.of(
                                new AlterReplicaLogDirsRequest.AlterReplicaLogDirTopic()
                                    .name(topic)
                                    .partitions(List.of(0))))));
    for (int version : wire.versions(ApiKey.ALTER_REPLICA_LOG_DIRS)) {
      assertThat(
              wire.send(move, version)
                  .receive(AlterReplicaLogDirsResponse.class)
                  .results()
                  .get(0)
                  .partitions()
                  .get(0)
                  .errorCode())
          .isEqualTo(LOG_DIR_NOT_FOUND);
    }
  }

  @Test
  @DiffersFromKafka
  void twoBillionPartitionsAndMoreForTheOffsetsTopicAreRejected() {
    newTopic(1);
    newMember();

    assertThat(grow(topic, 2_000_000_000, 3)).isEqualTo(POLICY_VIOLATION);
    assertThat(
            connect()
                .send(WireTopic.createRequest(topic + "b", 2_000_000_000))
                .receive(CreateTopicsResponse.class)
                .topics()
                .get(0)
                .errorCode())
        .isEqualTo(POLICY_VIOLATION);
    assertThat(grow("__consumer_offsets", 51, 3)).isEqualTo(INVALID_REQUEST);
  }

  @Test
  void groupsAreDeletedAtEveryVersion() {
    WireTopic orders = newTopic(1);
    WireClassicMember member = newMember();
    for (int version : member.wire.versions(ApiKey.DELETE_GROUPS)) {
      member.commit(orders, 1);
      assertThat(member.delete(version)).isEqualTo(NONE);
      assertThat(member.delete(version)).isEqualTo(GROUP_ID_NOT_FOUND);
    }
  }

  @Test
  void offsetsOfAGroupWhoseMembersAreNoConsumersCannotBeDeleted() {
    newTopic(1);
    var request =
        new OffsetDeleteRequest()
            .groupId(group)
            .topics(
                List.of(
                    new OffsetDeleteRequest.OffsetDeleteRequestTopic()
                        .name(topic)
                        .partitions(
                            List.of(new OffsetDeleteRequest.OffsetDeleteRequestPartition()))));

    assertThat(
            newMember()
                .formStableGroup()
                .wire
                .send(request)
                .receive(OffsetDeleteResponse.class)
                .errorCode())
        .isEqualTo(NON_EMPTY_GROUP);
  }

  @Test
  void whatHasConfigsIsListedByType() {
    WireClient wire = newTopic(1).wire();
    BiFunction<List<Byte>, Integer, ListConfigResourcesResponse> list =
        (types, version) ->
            wire.send(new ListConfigResourcesRequest().resourceTypes(types), version)
                .receive(ListConfigResourcesResponse.class);

    assertThat(list.apply(List.of(), 1).configResources())
        .extracting(ConfigResource::resourceName, each -> (int) each.resourceType())
        .contains(tuple(topic, 2), tuple("1", 4), tuple("1", 8));
    assertThat(list.apply(List.of((byte) 4), 1).configResources())
        .hasSameSizeAs(wire.metadata().brokers());
    assertThat(list.apply(List.of((byte) 99), 1).errorCode()).isEqualTo(UNSUPPORTED_VERSION);
    assertThat(list.apply(List.of(), 0).configResources()).isEmpty();
  }

  @Test
  void aBatchThatIsTooLargeOnceItIsInTheTopicsCodecIsRejected() {
    WireTopic orders = newTopic(1, "compression.type=uncompressed", "max.message.bytes=1000");

    assertThat(orders.produce(TestBatch.of(Compression.GZIP, "x".repeat(5000))).errorCode())
        .isEqualTo(MESSAGE_TOO_LARGE);
    assertThat(orders.endOffset()).isZero();
  }
}
