package dev.odradek.integration.broker;

import static dev.odradek.compat.WireShareMember.ACCEPT;
import static dev.odradek.compat.WireShareMember.RELEASE;
import static dev.odradek.compat.WireShareMember.RENEW;
import static dev.odradek.compat.WireShareMember.acquired;
import static dev.odradek.protocol.ErrorCode.COORDINATOR_NOT_AVAILABLE;
import static dev.odradek.protocol.ErrorCode.GROUP_MAX_SIZE_REACHED;
import static dev.odradek.protocol.ErrorCode.INVALID_RECORD_STATE;
import static dev.odradek.protocol.ErrorCode.NONE;
import static dev.odradek.protocol.ErrorCode.SHARE_SESSION_LIMIT_REACHED;
import static dev.odradek.protocol.ErrorCode.UNKNOWN_MEMBER_ID;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.odradek.compat.ResourceConfigs;
import dev.odradek.compat.TestBatch;
import dev.odradek.compat.WireClient;
import dev.odradek.compat.WireShareMember;
import dev.odradek.compat.WireTopic;
import dev.odradek.integration.MessageReflection;
import dev.odradek.metadata.cluster.Topic;
import dev.odradek.protocol.Uuid;
import dev.odradek.protocol.interbroker.InterBrokerClient;
import dev.odradek.protocol.message.ReadShareGroupStateRequest;
import dev.odradek.protocol.message.ShareAcknowledgeRequest;
import dev.odradek.protocol.message.ShareAcknowledgeResponse;
import dev.odradek.protocol.message.ShareGroupHeartbeatResponse;
import dev.odradek.protocol.wire.Message;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.quota.ClientQuotaAlteration;
import org.apache.kafka.common.quota.ClientQuotaEntity;
import org.junit.jupiter.api.Test;

/** Tests share groups through timeouts, restarts, limits and a full disk. */
class ShareGroupLifecycleTest extends OwnBrokerTestBase {
  private static final Duration LOCK = Duration.ofSeconds(30);

  private WireTopic orders;

  ShareGroupLifecycleTest() {
    config.put("share.coordinator.state.topic.num.partitions", "1");
  }

  /** Returns a member that holds the first two of four records. */
  private WireShareMember start(String... groupConfigs) {
    new ResourceConfigs(admin(), new ConfigResource(ConfigResource.Type.GROUP, group))
        .set("share.auto.offset.reset=earliest")
        .set(groupConfigs);
    orders = newTopic(1).append("a", "b", "c", "d");
    var member = join();
    assertThat(acquire(member, 2)).isEqualTo("0-1#1");
    return member;
  }

  private WireShareMember join() {
    return new WireShareMember(orders.over(connect()), group).join();
  }

  /**
   * The clock stands still, so a fetch that waits for records has no need of a second attempt,
   * except after a backoff.
   */
  private String acquire(WireShareMember member, int maxRecords) {
    WireClient wire =
        member.topic.wire().send(member.fetchRequest(maxRecords).maxWaitMs(WireTopic.FOREVER_MS));
    eventually()
        .until(
            () -> {
              clock.advance(Duration.ofMillis(member.sessionEpoch == 0 ? 5 : 0));
              return wire.hasResponse();
            });
    return acquired(member.fetched());
  }

  private WireTopic stateTopic() {
    return new WireTopic(connect(), Topic.SHARE_GROUP_STATE, Uuid.ZERO);
  }

  @Test
  void aLockThatRunsOutWakesAWaitingFetchAndARenewedOneDoesNot() {
    var slow = start();
    var other = join();
    acquire(other, 2);
    assertThat(other.acknowledge(2, 3, ACCEPT)).isEqualTo(NONE);
    clock.advance(LOCK.dividedBy(2));
    assertThat(slow.acknowledge(1, 1, RENEW)).isEqualTo(NONE);
    other.topic.wire().send(other.fetchRequest(5).maxWaitMs(WireTopic.FOREVER_MS));

    clock.advance(LOCK.dividedBy(2));

    assertThat(acquired(other.fetched())).isEqualTo("0-0#2");
    assertThat(slow.acknowledge(0, 0, ACCEPT)).isEqualTo(INVALID_RECORD_STATE);
    assertThat(slow.acknowledge(1, 1, ACCEPT)).isEqualTo(NONE);
  }

  @Test
  void afterARestartOnlyWhatWasNotAcceptedIsDeliveredAndMembersRemain() {
    var member = start();
    assertThat(member.acknowledge(0, 1, RELEASE, ACCEPT)).isEqualTo(NONE);

    stop();

    assertThat(acquire(join(), 5)).isEqualTo("0-0#2 2-3#1");
    assertThat(
            connect()
                .send(member.heartbeatRequest())
                .receive(ShareGroupHeartbeatResponse.class)
                .errorCode())
        .isEqualTo(NONE);
  }

  /**
   * Metadata that was restored from a backup may lack the leader epochs in which a group last read.
   */
  @Test
  void aStateWithALeaderEpochThatTheMetadataLacksIsTakenOver() {
    var member = start();
    assertThat(member.acknowledge(0, 1, RELEASE, ACCEPT)).isEqualTo(NONE);
    var read =
        new ReadShareGroupStateRequest()
            .groupId(group)
            .topics(
                List.of(
                    new ReadShareGroupStateRequest.ReadStateData()
                        .topicId(orders.id())
                        .partitions(
                            List.of(
                                new ReadShareGroupStateRequest.PartitionData().leaderEpoch(99)))));
    assertThat(
            MessageReflection.errorsIn(
                connect()
                    .withClientId(InterBrokerClient.CLIENT_ID)
                    .send(read)
                    .receive(Message.class)))
        .isEmpty();

    stop();

    assertThat(acquire(join(), 5)).isEqualTo("0-0#2 2-3#1");
  }

  /** A reset stands in for a log that has lost its last records. */
  @Test
  void aGroupThatIsPastTheEndOfTheLogGetsTheNextRecord() throws Exception {
    start().leave();
    admin().alterShareGroupOffsets(group, Map.of(new TopicPartition(topic, 0), 100L)).all().get();
    var member = join();
    assertThat(acquired(member.send(member.fetchRequest(5).maxWaitMs(0)))).isEmpty();

    orders.append("next");

    assertThat(acquire(member, 5)).isEqualTo("4-4#1");
  }

  @Test
  void aSilentMemberIsRemoved() {
    var member = start();

    clock.advance(Duration.ofSeconds(45));

    assertThat(member.send(member.heartbeatRequest()).errorCode()).isEqualTo(UNKNOWN_MEMBER_ID);
  }

  @Test
  void anAcknowledgementThatCannotBeStoredIsUndone() {
    var member = start();
    disk.setFull(true);

    WireClient wire = member.topic.wire().send(member.acknowledgeRequest(0, 1, ACCEPT));
    member.sessionEpoch++;
    eventually()
        .until(
            () -> {
              clock.advance(Duration.ofMillis(100));
              return wire.hasResponse();
            });

    assertThat(MessageReflection.errorsIn(wire.receive(ShareAcknowledgeResponse.class)))
        .containsExactly(COORDINATOR_NOT_AVAILABLE);
    disk.setFull(false);
    assertThat(member.acknowledge(0, 1, RELEASE)).isEqualTo(NONE);
    assertThat(acquire(member, 2)).isEqualTo("0-1#2");
  }

  @Test
  void membersAndSessionsHaveLimits() {
    config.putAll(Map.of("group.share.max.size", "1", "group.share.max.share.sessions", "1"));
    var member = start();
    var other = new WireShareMember(orders.over(connect()), group);

    assertThat(other.send(other.heartbeatRequest()).errorCode()).isEqualTo(GROUP_MAX_SIZE_REACHED);
    assertThat(other.send(other.fetchRequest(1)).errorCode())
        .isEqualTo(SHARE_SESSION_LIMIT_REACHED);
    member.leave();
    assertThat(acquire(other.join(), 1)).isEqualTo("0-0#2");
  }

  @Test
  void aShareFetchCountsAgainstTheConsumersQuota() throws Exception {
    var member = start();
    orders.append("x".repeat(30_000));
    var quota =
        new ClientQuotaAlteration(
            new ClientQuotaEntity(Map.of("client-id", WireClient.CLIENT_ID)),
            List.of(new ClientQuotaAlteration.Op("consumer_byte_rate", 1000.0)));
    acquire(member, 2);
    admin().alterClientQuotas(List.of(quota)).all().get();

    assertThat(member.send(member.fetchRequest(5)).throttleTimeMs()).isBetween(20_000, 20_500);
  }

  @Test
  void theStateTopicIsCutFromTheFrontAlsoAfterATopicWasDeleted() {
    start();
    assertThat(orders.delete()).isEqualTo(NONE);
    orders = newTopic(1);
    int records = 2000;
    int[] types = IntStream.range(0, records).map(i -> i % 2 == 0 ? ACCEPT : RELEASE).toArray();
    var member = join();
    long offset = 0;
    for (; stateTopic().offsetAt(-2).offset() == 0; offset += records) {
      assertThat(offset).isLessThan(100L * records);
      orders.produce(TestBatch.of(Collections.nCopies(records, "x").toArray(String[]::new)));
      acquire(member, records);
      assertThat(member.acknowledge(offset, offset + records - 1, types)).isEqualTo(NONE);
      acquire(member, records);
      var request = member.acknowledgeRequest(0, 0, ACCEPT);
      request
          .topics()
          .get(0)
          .partitions()
          .get(0)
          .acknowledgementBatches(
              LongStream.iterate(offset + 1, next -> next + 2)
                  .limit(records / 2)
                  .mapToObj(
                      each ->
                          new ShareAcknowledgeRequest.AcknowledgementBatch()
                              .firstOffset(each)
                              .lastOffset(each)
                              .acknowledgeTypes(List.of((byte) ACCEPT)))
                  .toList());
      assertThat(MessageReflection.errorsIn(member.send(request))).isEmpty();
    }
    orders.append("next");

    stop();

    assertThat(acquire(join(), 5)).isEqualTo(offset + "-" + offset + "#1");
  }

  @Test
  void theStateTopicTakesNoConfigThatWouldDeleteItsRecords() {
    start();

    for (String config :
        List.of("retention.ms=1000", "retention.bytes=1000", "cleanup.policy=compact")) {
      assertThatThrownBy(
              () -> ResourceConfigs.ofTopic(admin(), Topic.SHARE_GROUP_STATE).set(config))
          .hasMessageContaining("would lose");
    }
  }
}
