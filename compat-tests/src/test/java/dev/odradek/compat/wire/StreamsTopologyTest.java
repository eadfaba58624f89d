package dev.odradek.compat.wire;

import static dev.odradek.compat.WireStreamsMember.internal;
import static dev.odradek.compat.WireStreamsMember.reading;
import static dev.odradek.protocol.ErrorCode.GROUP_ID_NOT_FOUND;
import static dev.odradek.protocol.ErrorCode.INVALID_REQUEST;
import static dev.odradek.protocol.ErrorCode.NONE;
import static dev.odradek.protocol.ErrorCode.STREAMS_INVALID_TOPOLOGY;
import static org.assertj.core.api.Assertions.assertThat;

import dev.odradek.compat.DiffersFromKafka;
import dev.odradek.compat.ResourceConfigs;
import dev.odradek.compat.WireStreamsMember;
import dev.odradek.compat.WireTopic;
import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.message.StreamsGroupHeartbeatRequest;
import dev.odradek.protocol.message.StreamsGroupHeartbeatRequest.CopartitionGroup;
import dev.odradek.protocol.message.StreamsGroupHeartbeatRequest.KeyValue;
import dev.odradek.protocol.message.StreamsGroupHeartbeatRequest.Subtopology;
import dev.odradek.protocol.message.StreamsGroupHeartbeatRequest.TopicInfo;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** What a streams group makes of its topology: its tasks, its internal topics, and its faults. */
class StreamsTopologyTest extends StreamsProtocolTestBase {
  private static final short FIRST = 0;
  private static final short SECOND = 1;

  private final String other = topic + "-other";
  private final String repartition = topic + "-repartition";

  private int partitionsOf(String name) throws Exception {
    return newAdmin()
        .describeTopics(List.of(name))
        .allTopicNames()
        .get()
        .get(name)
        .partitions()
        .size();
  }

  private void assertRejected(ErrorCode error, Subtopology... subtopologies) {
    WireStreamsMember member = newStreamsMember(subtopologies);
    assertThat(member.errorOf(member.joinRequest())).isEqualTo(error);
    assertThat(member.describe().errorCode()).isEqualTo(GROUP_ID_NOT_FOUND);
  }

  @Test
  void aSubtopologyAndItsChangelogAreAsWideAsItsWidestSource() throws Exception {
    newTopic(2);
    WireTopic.create(connect(), other, 3);

    WireStreamsMember member =
        newStreamsMember(reading("0", topic, other).stateChangelogTopics(internal(changelog)))
            .join();

    assertThat(member.awaitActive(3).activeTasks()).containsExactly("0_0", "0_1", "0_2");
    assertThat(partitionsOf(changelog)).isEqualTo(3);
    assertThat(
            member
                .describe()
                .topology()
                .subtopologies()
                .get(0)
                .stateChangelogTopics()
                .get(0)
                .partitions())
        .isEqualTo(3);
  }

  @Test
  void aRepartitionTopicIsAsWideAsItsWriterUnlessItNamesACount() throws Exception {
    newTopic(3);
    List<TopicInfo> fixed = List.of(new TopicInfo().name(other).partitions(2));

    newStreamsMember(
            reading("0", topic).repartitionSinkTopics(List.of(repartition, other)),
            reading("1").repartitionSourceTopics(internal(repartition)),
            reading("2").repartitionSourceTopics(fixed))
        .join()
        .awaitActive(8);

    assertThat(partitionsOf(repartition)).isEqualTo(3);
    assertThat(partitionsOf(other)).isEqualTo(2);
  }

  @Test
  void aRepartitionTopicThatIsJoinedTakesTheCountOfItsCopartitionGroup() throws Exception {
    newTopic(3);
    WireTopic.create(connect(), other, 2);
    var joined =
        new CopartitionGroup().sourceTopics(List.of(FIRST)).repartitionSourceTopics(List.of(FIRST));

    newStreamsMember(
            reading("0", topic).repartitionSinkTopics(List.of(repartition)),
            reading("1", other)
                .repartitionSourceTopics(internal(repartition))
                .copartitionGroups(List.of(joined)))
        .join()
        .awaitActive(5);

    assertThat(partitionsOf(repartition)).isEqualTo(2);
  }

  /** This is a foreign-key join and then a grouping, for which Kafka creates the narrower topic. */
  @Test
  void aRepartitionTopicAfterAForeignKeyJoinKeepsTheCountThatItHas() {
    newTopic(2);
    WireTopic.create(connect(), other, 3);
    WireTopic.create(connect(), repartition, 2);
    String subscriptions = topic + "-subscriptions";
    String responses = topic + "-responses";
    var joined =
        new CopartitionGroup().sourceTopics(List.of(FIRST)).repartitionSourceTopics(List.of(FIRST));

    WireStreamsMember member =
        newStreamsMember(
                reading("0", topic)
                    .repartitionSourceTopics(internal(responses))
                    .repartitionSinkTopics(List.of(subscriptions, repartition))
                    .copartitionGroups(List.of(joined)),
                reading("1", other)
                    .repartitionSourceTopics(internal(subscriptions))
                    .repartitionSinkTopics(List.of(responses))
                    .copartitionGroups(List.of(joined)),
                reading("2").repartitionSourceTopics(internal(repartition)))
            .join();

    assertThat(member.statuses()).doesNotContainKey(INCORRECTLY_PARTITIONED);
    assertThat(member.awaitActive(7).activeTasks()).endsWith("1_2", "2_0", "2_1");
  }

  @Test
  void aRepartitionTopicThatItsSourceHasOutgrownIsIncorrectlyPartitioned() {
    newTopic(3);
    WireTopic.create(connect(), repartition, 2);

    WireStreamsMember member =
        newStreamsMember(
                reading("0", topic).repartitionSinkTopics(List.of(repartition)),
                reading("1").repartitionSourceTopics(internal(repartition)))
            .join();

    assertThat(member.awaitStatus(INCORRECTLY_PARTITIONED)).contains(repartition);
  }

  @Test
  void anInternalTopicIsCreatedWithItsConfigs() {
    newTopic(1);
    var compacted =
        new TopicInfo()
            .name(changelog)
            .topicConfigs(List.of(new KeyValue().key("cleanup.policy").value("compact")));

    newStreamsMember(reading("0", topic).stateChangelogTopics(List.of(compacted)))
        .join()
        .awaitActive(1);

    assertThat(ResourceConfigs.ofTopic(newAdmin(), changelog).get("cleanup.policy").value())
        .isEqualTo("compact");
  }

  @Test
  @DiffersFromKafka
  void theResponseToTheFirstJoinHasTheTasksThoughInternalTopicsWereMissing() {
    newTopic(2);

    WireStreamsMember member = newStatefulMember().join();

    assertThat(member.activeTasks()).containsExactly("0_0", "0_1");
    assertThat(member.statuses()).isEmpty();
  }

  @Test
  void theStatusSaysWhyAnInternalTopicCouldNotBeCreated() {
    newTopic(1);
    var tooManyReplicas = new TopicInfo().name(changelog).replicationFactor((short) 77);

    WireStreamsMember member =
        newStreamsMember(reading("0", topic).stateChangelogTopics(List.of(tooManyReplicas))).join();

    eventually()
        .untilAsserted(
            () ->
                assertThat(member.awaitStatus(MISSING_INTERNAL_TOPICS).replace(changelog, "NAME"))
                    .contains("NAME", "77"));
    assertThat(member.last.heartbeatIntervalMs()).isEqualTo(5000);
    assertThat(member.activeTasks()).isEmpty();
    assertThat(member.describe().groupState()).isEqualTo("NotReady");
  }

  @Test
  void aMissingSourceIsAStatusWithTheFullIntervalUntilTheTopicExists() {
    WireStreamsMember member = newStatefulMember().join();

    assertThat(member.statuses().get(MISSING_SOURCE_TOPICS)).contains(topic);
    // A client gives up after two of these intervals.
    assertThat(member.last.heartbeatIntervalMs()).isEqualTo(5000);
    assertThat(member.describe().groupState()).isEqualTo("NotReady");

    newTopic(2);

    assertThat(member.awaitActive(2).statuses()).isEmpty();
  }

  @Test
  void deletingASourceTakesEveryTaskBack() {
    WireTopic orders = newTopic(2);
    WireStreamsMember member = soleOwner(2);

    orders.delete();

    assertThat(member.awaitActive(0).statuses()).containsKey(MISSING_SOURCE_TOPICS);
  }

  @Test
  void joinedSourcesOfDifferentWidthsAreIncorrectlyPartitioned() {
    newTopic(2);
    WireTopic.create(connect(), other, 3);
    var joined = new CopartitionGroup().sourceTopics(List.of(FIRST, SECOND));

    WireStreamsMember member =
        newStreamsMember(reading("0", topic, other).copartitionGroups(List.of(joined))).join();

    assertThat(member.awaitStatus(INCORRECTLY_PARTITIONED)).contains(other);
    assertThat(member.activeTasks()).isEmpty();
    assertThat(member.describe().groupState()).isEqualTo("NotReady");
  }

  @Test
  void aChangelogOfAnotherWidthIsIncorrectlyPartitioned() {
    newTopic(2);
    WireTopic.create(connect(), changelog, 1);

    assertThat(newStatefulMember().join().awaitStatus(INCORRECTLY_PARTITIONED)).contains(changelog);
  }

  @Test
  void aMemberWithAnOlderTopologyEpochIsToldSo() {
    newTopic(1);
    WireStreamsMember newer = newStatefulMember();
    StreamsGroupHeartbeatRequest join = newer.joinRequest();
    join.topology().epoch(1);

    assertThat(newer.succeed(join).statuses()).doesNotContainKey(STALE_TOPOLOGY);
    assertThat(newStatefulMember().join().statuses()).containsKey(STALE_TOPOLOGY);
  }

  @Test
  void aChangedTopologyIsRejectedEvenByAnEmptyGroup() {
    newTopic(1);
    WireStreamsMember first = newStatefulMember().join();
    WireStreamsMember changed = newStreamsMember(reading("0", topic));

    assertThat(changed.errorOf(changed.joinRequest())).isEqualTo(INVALID_REQUEST);
    assertThat(first.describe().members()).hasSize(1);
    first.leave();
    assertThat(changed.errorOf(changed.joinRequest())).isEqualTo(INVALID_REQUEST);
    assertThat(first.member.delete(2)).isEqualTo(NONE);
    changed.join();
  }

  @Test
  void aPatternIsAnInvalidRequest() {
    assertRejected(INVALID_REQUEST, reading("0").sourceTopicRegex(List.of("a.*")));
  }

  @Test
  void aTopologyThatCannotRunIsInvalidAndMakesNoGroup() {
    newTopic(1);
    List<TopicInfo> counted = List.of(new TopicInfo().name(changelog).partitions(1));

    assertRejected(STREAMS_INVALID_TOPOLOGY, reading("0", topic).stateChangelogTopics(counted));
    assertRejected(STREAMS_INVALID_TOPOLOGY, reading("0", "__consumer_offsets"));
    assertRejected(STREAMS_INVALID_TOPOLOGY, reading("0", "not a name"));
    assertRejected(STREAMS_INVALID_TOPOLOGY, reading("0"));
    assertRejected(
        STREAMS_INVALID_TOPOLOGY, reading("0").repartitionSourceTopics(internal(repartition)));
    assertRejected(
        STREAMS_INVALID_TOPOLOGY,
        reading("0")
            .repartitionSourceTopics(internal(repartition))
            .repartitionSinkTopics(List.of(repartition)));
  }

  @Test
  @DiffersFromKafka
  void aTopologyThatIsMalformedOrAboveTheLimitsIsInvalid() {
    var outOfRange = new CopartitionGroup().sourceTopics(List.of(SECOND));
    var large =
        new TopicInfo()
            .name(changelog)
            .topicConfigs(
                IntStream.range(0, 100)
                    .mapToObj(i -> new KeyValue().key("key" + i).value("x".repeat(10_000)))
                    .toList());

    assertRejected(STREAMS_INVALID_TOPOLOGY, reading("0", topic), reading("0", other));
    assertRejected(
        STREAMS_INVALID_TOPOLOGY, reading("0", topic).copartitionGroups(List.of(outOfRange)));
    assertRejected(STREAMS_INVALID_TOPOLOGY, reading("0".repeat(101), topic));
    assertRejected(
        STREAMS_INVALID_TOPOLOGY, reading("0", topic).stateChangelogTopics(List.of(large)));
    assertRejected(
        STREAMS_INVALID_TOPOLOGY,
        IntStream.range(0, 1001)
            .mapToObj(i -> reading("s" + i, topic))
            .toArray(Subtopology[]::new));
    assertRejected(
        STREAMS_INVALID_TOPOLOGY,
        reading("0", IntStream.range(0, 10_001).mapToObj(i -> "t" + i).toArray(String[]::new)));
  }

  @Test
  @DiffersFromKafka
  void moreTasksThanTheLimitAreAStatusAndCreateNoTopic() throws Exception {
    List<TopicInfo> wide = List.of(new TopicInfo().name(repartition).partitions(Integer.MAX_VALUE));

    WireStreamsMember member = newStreamsMember(reading("0").repartitionSourceTopics(wide)).join();

    assertThat(member.statuses().get(INCORRECTLY_PARTITIONED)).contains("the most is 20000");
    assertThat(newAdmin().listTopics().names().get()).doesNotContain(repartition);
  }
}
