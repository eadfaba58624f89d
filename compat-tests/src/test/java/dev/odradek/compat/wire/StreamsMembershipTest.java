package dev.odradek.compat.wire;

import static dev.odradek.compat.WireStreamsMember.settle;
import static dev.odradek.protocol.ErrorCode.FENCED_INSTANCE_ID;
import static dev.odradek.protocol.ErrorCode.FENCED_MEMBER_EPOCH;
import static dev.odradek.protocol.ErrorCode.GROUP_ID_NOT_FOUND;
import static dev.odradek.protocol.ErrorCode.INVALID_REQUEST;
import static dev.odradek.protocol.ErrorCode.NONE;
import static dev.odradek.protocol.ErrorCode.NOT_COORDINATOR;
import static dev.odradek.protocol.ErrorCode.UNKNOWN_MEMBER_ID;
import static dev.odradek.protocol.ErrorCode.UNRELEASED_INSTANCE_ID;
import static org.assertj.core.api.Assertions.assertThat;

import dev.odradek.compat.DiffersFromKafka;
import dev.odradek.compat.ResourceConfigs;
import dev.odradek.compat.WireStreamsMember;
import dev.odradek.compat.WireTopic;
import dev.odradek.protocol.message.ApiKey;
import dev.odradek.protocol.message.StreamsGroupHeartbeatRequest.Endpoint;
import dev.odradek.protocol.message.StreamsGroupHeartbeatRequest.KeyValue;
import dev.odradek.protocol.message.StreamsGroupHeartbeatRequest.TaskIds;
import dev.odradek.protocol.message.StreamsGroupHeartbeatRequest.TaskOffset;
import dev.odradek.protocol.message.StreamsGroupHeartbeatResponse.EndpointToPartitions;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.AlterConfigOp.OpType;
import org.junit.jupiter.api.Test;

/** How the members of a streams group join, share its tasks, find each other and stop. */
class StreamsMembershipTest extends StreamsProtocolTestBase {

  @Test
  void bothApisAreServedAndTheFeatureIsOn() throws Exception {
    assertThat(connect().versions(ApiKey.STREAMS_GROUP_HEARTBEAT)).containsExactly(0, 1);
    assertThat(connect().versions(ApiKey.STREAMS_GROUP_DESCRIBE)).containsExactly(0, 1);
    assertThat(
            newAdmin()
                .describeFeatures()
                .featureMetadata()
                .get()
                .finalizedFeatures()
                .get("streams.version")
                .maxVersionLevel())
        .isEqualTo((short) 1);
  }

  @Test
  void noTopologyDescriptionIsAskedForOrStored() {
    newTopic(1);
    WireStreamsMember member = newStatefulMember().join();

    assertThat(member.last.topologyDescriptionRequired()).isFalse();
    assertThat(member.describe().topologyDescriptionStatus()).isEqualTo((byte) 1);
    assertThat(member.describe().assignorName()).isEqualTo("sticky");
  }

  @Test
  void aMalformedHeartbeatIsAnInvalidRequestAndChangesNothing() {
    newTopic(1);
    WireStreamsMember member = soleOwner(1);
    List<TaskIds> first = List.of(new TaskIds().subtopologyId("0").partitions(List.of(0)));
    int epoch = member.describe().groupEpoch();

    assertThat(
            List.of(
                member.joinRequest().topology(null),
                member.joinRequest().rebalanceTimeoutMs(-1),
                member.joinRequest().activeTasks(first),
                member.joinRequest().activeTasks(null).standbyTasks(null).warmupTasks(null),
                member.joinRequest().memberId(""),
                member.request().topology(member.joinRequest().topology()),
                member.request().activeTasks(first),
                member.request().memberEpoch(-2),
                member.request().memberEpoch(-3),
                member.request().rackId(" "),
                member
                    .requestWithTasks()
                    .activeTasks(List.of(new TaskIds().subtopologyId("0").partitions(List.of(1)))),
                member
                    .requestWithTasks()
                    .activeTasks(List.of(new TaskIds().subtopologyId("x").partitions(List.of(0))))))
        .extracting(member::errorOf)
        .containsOnly(INVALID_REQUEST);
    assertThat(member.heartbeat().describe().groupEpoch()).isEqualTo(epoch);
  }

  @Test
  void aFencedMemberMayJoinAgainUnderItsId() {
    newTopic(2);
    WireStreamsMember member = soleOwner(2);

    assertThat(member.errorOf(member.request().memberEpoch(99))).isEqualTo(FENCED_MEMBER_EPOCH);
    assertThat(member.errorOf(member.request().memberId("stranger"))).isEqualTo(UNKNOWN_MEMBER_ID);
    assertThat(member.errorOf(member.request().groupId(group + "-absent")))
        .isIn(GROUP_ID_NOT_FOUND, NOT_COORDINATOR);
    assertThat(member.join().last.activeTasks()).hasSize(1);
    assertThat(member.describe().members()).hasSize(1);
  }

  @Test
  void aStaticMemberThatLeavesForARestartKeepsItsTasksForItsNextInstance() {
    newTopic(2);
    WireStreamsMember before = newStatefulMember();
    before.member.withInstanceId("one");
    WireStreamsMember bystander = newStatefulMember().join();
    settle(before.join(), bystander);
    WireStreamsMember after = newStatefulMember();
    after.member.withInstanceId("one");
    after.processId = before.processId;
    int groupEpoch = bystander.describe().groupEpoch();

    assertThat(after.errorOf(after.joinRequest())).isEqualTo(UNRELEASED_INSTANCE_ID);
    before.succeed(before.request().memberEpoch(-2));

    assertThat(bystander.acknowledge().activeTasks()).hasSize(1);
    assertThat(after.join().activeTasks()).isEqualTo(before.activeTasks());
    assertThat(after.describe().groupEpoch()).isEqualTo(groupEpoch);
    assertThat(before.errorOf(before.request().memberEpoch(groupEpoch)))
        .isEqualTo(FENCED_INSTANCE_ID);
  }

  @Test
  void aTaskMovesOnlyOnceItsOwnerHasReportedItGone() {
    newTopic(4);
    WireStreamsMember elder = soleOwner(4);
    WireStreamsMember newcomer = newStatefulMember().join();

    elder.awaitActive(2);

    assertThat(newcomer.heartbeat().activeTasks()).isEmpty();
    assertThat(elder.describe().groupState()).isEqualTo("Reconciling");
    elder.acknowledge();
    assertThat(newcomer.awaitActive(2).activeTasks())
        .doesNotContainAnyElementsOf(elder.activeTasks());
    assertThat(elder.describe().groupState()).isEqualTo("Stable");
    elder.leave();
    assertThat(newcomer.awaitActive(4).leave().describe().groupState()).isEqualTo("Empty");
  }

  @Test
  void standbysGoToOtherProcessesAsSoonAsThereAreAny() {
    newTopic(2);
    configure("streams.num.standby.replicas", "1");
    WireStreamsMember first = soleOwner(2);
    WireStreamsMember sibling = newStatefulMember();
    sibling.processId = first.processId;

    settle(first, sibling.join());

    assertThat(first.standbyTasks()).isEmpty();
    assertThat(sibling.standbyTasks()).isEmpty();

    WireStreamsMember remote = newStatefulMember().join();
    settle(first, sibling, remote);

    assertThat(
            Stream.of(first, sibling)
                .flatMap(
                    each ->
                        Stream.concat(each.activeTasks().stream(), each.standbyTasks().stream())))
        .containsExactlyInAnyOrder("0_0", "0_1");
    assertThat(Stream.concat(remote.activeTasks().stream(), remote.standbyTasks().stream()))
        .containsExactlyInAnyOrder("0_0", "0_1");
  }

  private WireStreamsMember joinWithStateOf(int... partitions) {
    WireStreamsMember member = newStatefulMember();
    List<TaskOffset> offsets =
        IntStream.of(partitions)
            .mapToObj(each -> new TaskOffset().subtopologyId("0").partition(each).offset(100))
            .toList();
    return member.succeed(member.joinRequest().taskOffsets(offsets).taskEndOffsets(offsets));
  }

  @Test
  void afterARestartTasksGoBackToTheProcessThatReportsOffsetsForThem() {
    newTopic(4);
    WireTopic.create(connect(), changelog, 4);

    WireStreamsMember first = joinWithStateOf(1, 2);
    WireStreamsMember second = joinWithStateOf(0, 3);

    settle(first, second);

    assertThat(first.activeTasks()).containsExactly("0_1", "0_2");
    assertThat(second.activeTasks()).containsExactly("0_0", "0_3");
    assertThat(first.describe().members()).anyMatch(each -> each.taskOffsets().size() == 2);
  }

  @Test
  void anInitialDelayIsAStatus() {
    newTopic(1);
    WireTopic.create(connect(), changelog, 1);
    configure("streams.initial.rebalance.delay.ms", "600000");

    WireStreamsMember member = newStatefulMember().join();

    assertThat(member.statuses()).containsOnlyKeys(ASSIGNMENT_DELAYED);
    assertThat(member.activeTasks()).isEmpty();
    assertThat(member.describe().groupState()).isEqualTo("Assigning");
  }

  @Test
  void theEndpointsAreSentWheneverTheMembersEpochOfThemIsBehind() {
    newTopic(2);
    WireStreamsMember first = newStatefulMember();
    WireStreamsMember second = newStatefulMember();
    first
        .succeed(first.joinRequest().userEndpoint(new Endpoint().host("localhost").port(1)))
        .awaitActive(2);
    int oldEpoch = first.acknowledge().last.endpointInformationEpoch();
    settle(
        first,
        second.succeed(
            second.joinRequest().userEndpoint(new Endpoint().host("localhost").port(2))));

    assertThat(first.heartbeat().heartbeat().last.partitionsByUserEndpoint()).isNull();

    Map<Integer, List<String>> byPort = new HashMap<>();
    for (EndpointToPartitions each :
        first
            .succeed(first.request().endpointInformationEpoch(oldEpoch))
            .last
            .partitionsByUserEndpoint()) {
      assertThat(each.activePartitions())
          .singleElement()
          .matches(partitions -> partitions.topic().equals(topic));
      byPort.put(
          each.userEndpoint().port(),
          each.activePartitions().get(0).partitions().stream().map(index -> "0_" + index).toList());
    }
    assertThat(byPort).isEqualTo(Map.of(1, first.activeTasks(), 2, second.activeTasks()));
  }

  @Test
  void aShutdownReachesEveryMemberAndIsForgottenWhenTheGroupIsEmpty() {
    newTopic(1);
    WireStreamsMember first = newStatefulMember().join();
    WireStreamsMember second = newStatefulMember().join();

    first.succeed(first.request().memberEpoch(-1).shutdownApplication(true));

    assertThat(second.heartbeat().statuses().get(SHUTDOWN)).contains(first.member.id);
    second.leave();
    assertThat(newStatefulMember().join().statuses()).doesNotContainKey(SHUTDOWN);
  }

  @Test
  void missingClientTagsAreAStatusFromVersionOne() {
    newTopic(1);
    configure("streams.rack.aware.assignment.tags", "zone");
    WireStreamsMember member = newStatefulMember().join();

    assertThat(member.awaitStatus(MISSING_CLIENT_TAGS)).contains("zone");
    assertThat(member.errorOf(member.request(), 0)).isEqualTo(NONE);
    assertThat(member.statuses()).doesNotContainKey(MISSING_CLIENT_TAGS);
    member.succeed(member.request().clientTags(List.of(new KeyValue().key("zone").value("a"))));
    assertThat(member.statuses()).doesNotContainKey(MISSING_CLIENT_TAGS);
  }

  @Test
  void aGroupInheritsTheBrokersConfigsAndSetsItsOwnWithinTheBounds() {
    WireStreamsMember member = newStatefulMember().join();
    ResourceConfigs configs = groupConfigs();

    assertThat(member.last.taskOffsetIntervalMs()).isEqualTo(60_000);
    assertThat(member.last.acceptableRecoveryLag()).isEqualTo(10_000);
    assertThat(configs.get("streams.session.timeout.ms").value()).isEqualTo("45000");
    for (String invalid :
        List.of(
            "streams.num.standby.replicas=3",
            "streams.heartbeat.interval.ms=1",
            "streams.assignor.name=other")) {
      assertThat(configs.alter(OpType.SET, invalid))
          .as(invalid)
          .failsWithin(Duration.ofSeconds(30));
    }

    configs.set("streams.heartbeat.interval.ms=7000", "streams.assignor.name=sticky");

    eventually().until(() -> member.heartbeat().last.heartbeatIntervalMs() == 7000);
  }

  @Test
  @DiffersFromKafka
  void aMemberThatWaitsForATaskHasAShortInterval() {
    newTopic(2);
    soleOwner(2);

    assertThat(newStatefulMember().join().last.heartbeatIntervalMs()).isEqualTo(250);
    assertThat(groupConfigs().get("streams.initial.rebalance.delay.ms").value()).isEqualTo("0");
  }
}
