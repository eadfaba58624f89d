package dev.odradek.compat.wire;

import static dev.odradek.compat.WireTopic.position;
import static dev.odradek.protocol.ErrorCode.MEMBER_ID_REQUIRED;
import static dev.odradek.protocol.ErrorCode.NONE;
import static dev.odradek.protocol.ErrorCode.REBOOTSTRAP_REQUIRED;
import static dev.odradek.protocol.ErrorCode.UNKNOWN_TOPIC_ID;
import static dev.odradek.protocol.ErrorCode.UNSUPPORTED_VERSION;
import static java.nio.charset.StandardCharsets.UTF_8;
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
import dev.odradek.protocol.message.ApiKey;
import dev.odradek.protocol.message.ApiVersionsRequest;
import dev.odradek.protocol.message.ApiVersionsResponse;
import dev.odradek.protocol.message.ApiVersionsResponse.ApiVersion;
import dev.odradek.protocol.message.CreateTopicsResponse;
import dev.odradek.protocol.message.DeleteTopicsRequest;
import dev.odradek.protocol.message.DeleteTopicsRequest.DeleteTopicState;
import dev.odradek.protocol.message.DeleteTopicsResponse;
import dev.odradek.protocol.message.DescribeClusterRequest;
import dev.odradek.protocol.message.DescribeClusterResponse;
import dev.odradek.protocol.message.DescribeConfigsRequest;
import dev.odradek.protocol.message.DescribeConfigsRequest.DescribeConfigsResource;
import dev.odradek.protocol.message.DescribeConfigsResponse;
import dev.odradek.protocol.message.FindCoordinatorRequest;
import dev.odradek.protocol.message.FindCoordinatorResponse;
import dev.odradek.protocol.message.HeartbeatResponse;
import dev.odradek.protocol.message.InitProducerIdRequest;
import dev.odradek.protocol.message.InitProducerIdResponse;
import dev.odradek.protocol.message.LeaveGroupResponse;
import dev.odradek.protocol.message.ListGroupsRequest;
import dev.odradek.protocol.message.ListGroupsResponse;
import dev.odradek.protocol.message.ListOffsetsRequest.ListOffsetsPartition;
import dev.odradek.protocol.message.MetadataRequest;
import dev.odradek.protocol.message.MetadataRequest.MetadataRequestTopic;
import dev.odradek.protocol.message.MetadataResponse;
import dev.odradek.protocol.message.MetadataResponse.MetadataResponseTopic;
import dev.odradek.protocol.message.OffsetCommitRequest.OffsetCommitRequestPartition;
import dev.odradek.protocol.message.OffsetFetchRequest;
import dev.odradek.protocol.message.OffsetFetchRequest.OffsetFetchRequestGroup;
import dev.odradek.protocol.message.OffsetFetchRequest.OffsetFetchRequestTopics;
import dev.odradek.protocol.message.OffsetFetchResponse;
import dev.odradek.protocol.message.OffsetFetchResponse.OffsetFetchResponsePartitions;
import dev.odradek.protocol.message.OffsetForLeaderEpochRequest;
import dev.odradek.protocol.message.OffsetForLeaderEpochRequest.OffsetForLeaderPartition;
import dev.odradek.protocol.message.OffsetForLeaderEpochRequest.OffsetForLeaderTopic;
import dev.odradek.protocol.message.OffsetForLeaderEpochResponse;
import dev.odradek.protocol.message.SyncGroupResponse;
import dev.odradek.server.request.KafkaRelease;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tests every advertised version of the APIs, because a client may pick any of them. */
class VersionsTest extends SharedBrokerTestBase {
  private List<Integer> versions(ApiKey key) {
    return connect().versions(key);
  }

  @Test
  void aTooNewApiVersionsIsToldOurRangeAndKeepsItsConnection() {
    WireClient wire = connect();

    ApiVersionsResponse response =
        wire.sendBytes(wire.frame(ApiKey.API_VERSIONS, 99, new byte[] {9, 9}))
            .receive(ApiVersionsResponse.class, 0);

    assertThat(response.errorCode()).isEqualTo(UNSUPPORTED_VERSION);
    assertThat(response.apiKeys())
        .extracting(ApiVersion::apiKey, ApiVersion::minVersion)
        .containsExactly(tuple((short) 18, (short) 0));
    assertThat(wire.metadata().brokers()).isNotEmpty();
  }

  @Test
  void aClientThatMeantAnotherBrokerIsToldToBootstrapAgain() {
    WireClient wire = connect();
    MetadataResponse cluster = wire.metadata();
    var request =
        new ApiVersionsRequest()
            .clientSoftwareName("test")
            .clientSoftwareVersion("1")
            .nodeId(wire.brokerId());

    assertThat(
            wire.send(request.clusterId(cluster.clusterId()))
                .receive(ApiVersionsResponse.class)
                .errorCode())
        .isEqualTo(NONE);
    assertThat(wire.send(request.clusterId("other")).receive(ApiVersionsResponse.class).errorCode())
        .isEqualTo(REBOOTSTRAP_REQUIRED);
    assertThat(
            wire.send(request.clusterId(null).nodeId(-2))
                .receive(ApiVersionsResponse.class)
                .errorCode())
        .isEqualTo(ErrorCode.INVALID_REQUEST);
  }

  @ParameterizedTest
  @CsvSource({
    "PRODUCE,0,13",
    "FETCH,4,18",
    "LIST_OFFSETS,1,11",
    "METADATA,0,13",
    "OFFSET_COMMIT,2,10",
    "OFFSET_FETCH,1,10",
    "FIND_COORDINATOR,0,6",
    "JOIN_GROUP,0,9",
    "HEARTBEAT,0,4",
    "LEAVE_GROUP,0,5",
    "SYNC_GROUP,0,5",
    "DESCRIBE_GROUPS,0,6",
    "LIST_GROUPS,0,5",
    "CREATE_TOPICS,2,7",
    "DELETE_TOPICS,1,6",
    "INIT_PRODUCER_ID,0,5",
    "OFFSET_FOR_LEADER_EPOCH,2,4",
    "DESCRIBE_CONFIGS,1,4"
  })
  void noApiLagsBehindTheReleaseThatTheOthersImply(ApiKey key, int lowest, int highest) {
    assertThat(versions(key)).contains(lowest, highest);
  }

  @Test
  @DiffersFromKafka
  void versionsThatKafka4DroppedAreServed() {
    WireTopic orders = newTopic(1).append("a", "b");

    assertThat(orders.offset(new ListOffsetsPartition().timestamp(-1), 0).oldStyleOffsets())
        .containsExactly(2L);
    assertThat(orders.offset(new ListOffsetsPartition().timestamp(-2), 0).oldStyleOffsets())
        .containsExactly(0L);
    // Version 0 of the share APIs was only in an early access.
    assertThat(KafkaRelease.NEWEST.highestVersions().keySet())
        .filteredOn(key -> !key.title().startsWith("Share"))
        .allSatisfy(key -> assertThat(versions(key)).contains(0));
  }

  @Test
  void recordsGoInAndComeOutAtEveryVersion() {
    WireTopic orders = newTopic(1);
    WireClient wire = orders.wire();
    List<String> sent = new ArrayList<>();
    for (int version : versions(ApiKey.PRODUCE).stream().filter(each -> each >= 3).toList()) {
      assertThat(
              orders
                  .produce(orders.produceRequest(TestBatch.of("v" + version)), version)
                  .baseOffset())
          .isEqualTo(sent.size());
      sent.add("v" + version);
    }
    for (int version : versions(ApiKey.FETCH).stream().filter(each -> each >= 4).toList()) {
      wire.send(orders.fetchRequest(position(0, 0)), version);
      assertThat(TestBatch.values(orders.fetched().get(0).records())).isEqualTo(sent);
    }
    for (int version : versions(ApiKey.LIST_OFFSETS)) {
      var end = orders.offset(new ListOffsetsPartition().timestamp(-1), version);
      assertThat(version == 0 ? end.oldStyleOffsets().get(0) : end.offset()).isEqualTo(sent.size());
    }
    var epochs =
        new OffsetForLeaderEpochRequest()
            .topics(
                List.of(
                    new OffsetForLeaderTopic()
                        .topic(topic)
                        .partitions(List.of(new OffsetForLeaderPartition()))));
    for (int version : versions(ApiKey.OFFSET_FOR_LEADER_EPOCH)) {
      assertThat(
              wire.send(epochs, version)
                  .receive(OffsetForLeaderEpochResponse.class)
                  .topics()
                  .get(0)
                  .partitions()
                  .get(0)
                  .endOffset())
          .isEqualTo(sent.size());
    }
    orders.newProducerId();
    assertThat(
            versions(ApiKey.INIT_PRODUCER_ID).stream()
                .map(
                    version ->
                        wire.send(new InitProducerIdRequest().transactionalId(null), version)
                            .receive(InitProducerIdResponse.class)
                            .producerId()))
        .doesNotHaveDuplicates()
        .doesNotContain(-1L);
  }

  @Test
  void topicsAreMadeDescribedAndDeletedAtEveryVersion() {
    WireTopic orders = newTopic(2, "max.message.bytes=777");
    WireClient wire = orders.wire();
    for (int version : versions(ApiKey.METADATA)) {
      assertThat(
              wire.send(orders.metadataRequest(), version)
                  .receive(MetadataResponse.class)
                  .topics()
                  .get(0)
                  .partitions())
          .hasSize(2);
    }
    for (int version : versions(ApiKey.DESCRIBE_CLUSTER)) {
      assertThat(
              wire.send(new DescribeClusterRequest(), version)
                  .receive(DescribeClusterResponse.class)
                  .clusterId())
          .isEqualTo(wire.metadata().clusterId());
    }
    var configs =
        new DescribeConfigsRequest()
            .resources(
                List.of(
                    new DescribeConfigsResource()
                        .resourceType((byte) 2)
                        .resourceName(topic)
                        .configurationKeys(List.of("max.message.bytes"))));
    for (int version : versions(ApiKey.DESCRIBE_CONFIGS)) {
      assertThat(
              wire.send(configs, version)
                  .receive(DescribeConfigsResponse.class)
                  .results()
                  .get(0)
                  .configs()
                  .get(0)
                  .value())
          .isEqualTo("777");
    }
    for (int version : versions(ApiKey.CREATE_TOPICS)) {
      assertThat(
              wire.send(WireTopic.createRequest(topic + version, 1), version)
                  .receive(CreateTopicsResponse.class)
                  .topics()
                  .get(0)
                  .errorCode())
          .isEqualTo(NONE);
    }
    for (int version : versions(ApiKey.DELETE_TOPICS)) {
      String name = topic + (version + 1);
      var request =
          version < 6
              ? new DeleteTopicsRequest().topicNames(List.of(name))
              : new DeleteTopicsRequest().topics(List.of(new DeleteTopicState().name(name)));
      assertThat(
              wire.send(request.timeoutMs(30_000), version)
                  .receive(DeleteTopicsResponse.class)
                  .responses()
                  .get(0)
                  .errorCode())
          .isEqualTo(NONE);
    }
  }

  @Test
  void membersComeAndGoAtEveryVersion() {
    for (int version : versions(ApiKey.JOIN_GROUP)) {
      WireClassicMember member = newMember();
      WireClient wire = member.wire;
      wire.send(member.joinRequest(), version);
      assertThat(member.receiveJoinResponse().errorCode())
          .isEqualTo(version < 4 ? NONE : MEMBER_ID_REQUIRED);
      assertThat(member.id).startsWith(WireClient.CLIENT_ID + "-");
      if (version >= 4) {
        wire.send(member.joinRequest(), version);
        assertThat(member.receiveJoinResponse().leader()).isEqualTo(member.id);
      }
      assertThat(
              wire.send(member.syncRequest(member), Math.min(version, 5))
                  .receive(SyncGroupResponse.class)
                  .assignment())
          .asString(UTF_8)
          .isEqualTo(member.id);
      assertThat(
              wire.send(member.heartbeatRequest(), Math.min(version, 4))
                  .receive(HeartbeatResponse.class)
                  .errorCode())
          .isEqualTo(NONE);
      assertThat(member.describe(Math.min(version, 6)).groupState()).isEqualTo("Stable");
      assertThat(
              wire.send(new ListGroupsRequest(), Math.min(version, 5))
                  .receive(ListGroupsResponse.class)
                  .groups())
          .anyMatch(each -> each.groupId().equals(group));
      assertThat(
              wire.send(member.leaveRequest(version), Math.min(version, 5))
                  .receive(LeaveGroupResponse.class)
                  .errorCode())
          .isEqualTo(NONE);
      assertThat(member.describe(5).groupState()).isEqualTo("Empty");
    }
  }

  @Test
  void offsetsAreCommittedAndFetchedAtEveryVersion() {
    WireTopic orders = newTopic(1);
    WireClassicMember member = newMember();
    for (int version : versions(ApiKey.FIND_COORDINATOR)) {
      var request =
          version < 4
              ? new FindCoordinatorRequest().key(group)
              : new FindCoordinatorRequest().coordinatorKeys(List.of(group));
      var found = member.wire.send(request, version).receive(FindCoordinatorResponse.class);
      assertThat(version < 4 ? found.nodeId() : found.coordinators().get(0).nodeId())
          .isEqualTo(member.wire.brokerId());
    }
    for (int version : versions(ApiKey.OFFSET_COMMIT)) {
      assertThat(
              member.commit(
                  member.commitRequest(
                      orders, new OffsetCommitRequestPartition().committedOffset(version)),
                  version))
          .isEqualTo(NONE);
      assertThat(member.committed(orders).committedOffset()).isEqualTo(version);
    }
    for (int version : versions(ApiKey.OFFSET_FETCH)) {
      assertThat(
              version < 8
                  ? member.committed(orders, version).committedOffset()
                  : committedInBatch(orders, version).committedOffset())
          .isEqualTo(10);
    }
  }

  private OffsetFetchResponsePartitions committedInBatch(WireTopic of, int version) {
    var request =
        new OffsetFetchRequest()
            .groups(
                List.of(
                    new OffsetFetchRequestGroup()
                        .groupId(group)
                        .topics(
                            List.of(
                                new OffsetFetchRequestTopics()
                                    .name(of.name())
                                    .topicId(of.id())
                                    .partitionIndexes(List.of(0))))));
    return of.wire()
        .send(request, version)
        .receive(OffsetFetchResponse.class)
        .groups()
        .get(0)
        .topics()
        .get(0)
        .partitions()
        .get(0);
  }

  @Test
  void anUnknownTopicIdIsSaidToBeUnknown() {
    WireClassicMember member = newMember();
    var unknown = new WireTopic(connect(), "", Uuid.random());
    var byId =
        new MetadataRequest()
            .topics(List.of(new MetadataRequestTopic().name(null).topicId(unknown.id())));

    assertThat(
            List.of(
                unknown.produce(TestBatch.of("a")).errorCode(),
                unknown.fetch(position(0, 0)).get(0).errorCode(),
                member.commit(
                    member.commitRequest(unknown, new OffsetCommitRequestPartition()), 10),
                committedInBatch(unknown, 10).errorCode(),
                unknown
                    .wire()
                    .send(byId)
                    .receive(MetadataResponse.class)
                    .topics()
                    .get(0)
                    .errorCode()))
        .containsOnly(UNKNOWN_TOPIC_ID);
  }

  @Test
  void anEmptyTopicListMeansAllInMetadataV0AndNoneLater() {
    WireClient wire = newTopic(1).wire();

    assertThat(
            wire.send(new MetadataRequest().topics(List.of()), 0)
                .receive(MetadataResponse.class)
                .topics())
        .extracting(MetadataResponseTopic::name)
        .contains(topic);
    assertThat(
            wire.send(new MetadataRequest().topics(null), 1)
                .receive(MetadataResponse.class)
                .topics())
        .extracting(MetadataResponseTopic::name)
        .contains(topic);
    assertThat(
            wire.send(new MetadataRequest().topics(List.of()), 1)
                .receive(MetadataResponse.class)
                .topics())
        .isEmpty();
  }
}
