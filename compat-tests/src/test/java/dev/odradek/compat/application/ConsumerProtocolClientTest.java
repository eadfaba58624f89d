package dev.odradek.compat.application;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.odradek.compat.DiffersFromKafka;
import dev.odradek.compat.ResourceConfigs;
import dev.odradek.compat.SecuredMode;
import dev.odradek.compat.SharedBrokerTestBase;
import dev.odradek.compat.WireTopic;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp.OpType;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.ConsumerGroupDescription;
import org.apache.kafka.clients.admin.GroupListing;
import org.apache.kafka.clients.admin.ListGroupsOptions;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.SubscriptionPattern;
import org.apache.kafka.common.GroupType;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.InvalidConfigurationException;
import org.apache.kafka.common.errors.UnsupportedAssignorException;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Tests the stock consumer with {@code group.protocol=consumer} (KIP-848), alone and in a group
 * with classic members.
 */
class ConsumerProtocolClientTest extends SharedBrokerTestBase {
  private static final String NEW = "group.protocol=consumer";

  private final List<KafkaConsumer<String, String>> consumers = new ArrayList<>();

  private KafkaConsumer<String, String> consumer(String... pairs) {
    Map<String, Object> config =
        SecuredMode.clientConfig(
            Map.of(
                "bootstrap.servers",
                address(),
                "group.id",
                group,
                "auto.offset.reset",
                "earliest",
                "fetch.max.wait.ms",
                "100"));
    Stream.of(pairs).map(pair -> pair.split("=", 2)).forEach(pair -> config.put(pair[0], pair[1]));
    var consumer =
        closeLater(new KafkaConsumer<>(config, new StringDeserializer(), new StringDeserializer()));
    consumers.add(consumer);
    return consumer;
  }

  private KafkaConsumer<String, String> subscriber(String... pairs) {
    var consumer = consumer(pairs);
    consumer.subscribe(List.of(topic));
    return consumer;
  }

  private void stop(KafkaConsumer<String, String> consumer) {
    consumers.remove(consumer);
    consumer.close();
  }

  private Admin admin() {
    return closeLater(
        Admin.create(SecuredMode.clientConfig(Map.of("bootstrap.servers", address()))));
  }

  private ConsumerGroupDescription describe() throws Exception {
    return admin().describeConsumerGroups(List.of(group)).all().get().get(group);
  }

  /**
   * Polls until the partitions are shared evenly, and asserts that none has two owners meanwhile.
   */
  private List<List<Integer>> settle(int partitions) {
    return eventually()
        .until(
            this::pollOnce,
            shares ->
                shares.stream().mapToInt(List::size).sum() == partitions
                    && shares.stream()
                        .allMatch(share -> share.size() >= partitions / shares.size()));
  }

  private List<List<Integer>> pollOnce() {
    consumers.forEach(consumer -> consumer.poll(Duration.ofMillis(10)));
    List<Set<TopicPartition>> shares = consumers.stream().map(KafkaConsumer::assignment).toList();
    assertThat(shares.stream().flatMap(Set::stream)).doesNotHaveDuplicates();
    return shares.stream()
        .map(share -> share.stream().map(TopicPartition::partition).sorted().toList())
        .toList();
  }

  private static List<String> values(KafkaConsumer<String, String> consumer) {
    return eventually()
        .until(
            () ->
                StreamSupport.stream(consumer.poll(Duration.ofMillis(50)).spliterator(), false)
                    .map(ConsumerRecord::value)
                    .toList(),
            values -> !values.isEmpty());
  }

  private void shareTenAmongThree(String assignor, List<List<Integer>> expected) {
    newTopic(10);
    Stream.of("a", "b", "c")
        .forEach(
            id -> subscriber(NEW, "group.remote.assignor=" + assignor, "group.instance.id=" + id));
    eventually().untilAsserted(() -> assertThat(pollOnce()).isEqualTo(expected));
  }

  @Test
  @DiffersFromKafka
  void rangeGivesRunsInTheOrderOfInstanceIds() {
    shareTenAmongThree("range", List.of(List.of(0, 1, 2, 3), List.of(4, 5, 6), List.of(7, 8, 9)));
  }

  @Test
  @DiffersFromKafka
  void roundRobinDealsInTheOrderOfInstanceIds() {
    shareTenAmongThree(
        "roundrobin", List.of(List.of(0, 3, 6, 9), List.of(1, 4, 7), List.of(2, 5, 8)));
  }

  @Test
  void byDefaultOnlyWhatANewcomerNeedsMoves() throws Exception {
    newTopic(6);
    subscriber(NEW);
    subscriber(NEW);
    var before = settle(6);

    subscriber(NEW, "client.id=third");
    var after = settle(6);

    assertThat(before.get(0)).containsAll(after.get(0));
    assertThat(before.get(1)).containsAll(after.get(1));
    ConsumerGroupDescription described = describe();
    assertThat(described.partitionAssignor()).isEqualTo("uniform");
    assertThat(described.members())
        .filteredOn(member -> member.clientId().equals("third"))
        .singleElement()
        .satisfies(
            member ->
                assertThat(member.assignment().topicPartitions())
                    .isEqualTo(consumers.get(2).assignment()));
    assertThat(
            admin()
                .listGroups(new ListGroupsOptions().withTypes(Set.of(GroupType.CONSUMER)))
                .all()
                .get())
        .extracting(GroupListing::groupId)
        .contains(group);
  }

  @Test
  void theNextMemberResumesFromTheCommitInEitherProtocol() {
    WireTopic orders = newTopic(1);
    for (String protocol : List.of("consumer", "consumer", "classic", "consumer")) {
      orders.append(protocol);
      try (var consumer = subscriber("group.protocol=" + protocol)) {
        assertThat(values(consumer)).containsExactly(protocol);
      }
    }
  }

  @Test
  void aPatternPicksUpATopicThatIsMadeLater() {
    newTopic(1).append("early");
    var consumer = consumer(NEW);
    consumer.subscribe(new SubscriptionPattern(topic + ".*"));
    assertThat(values(consumer)).containsExactly("early");

    WireTopic.create(connect(), topic + "-later", 1).append("late");

    assertThat(values(consumer)).containsExactly("late");
  }

  @Test
  void aStaticMemberRestartsWithoutDisturbingTheGroup() throws Exception {
    newTopic(2);
    subscriber(NEW, "group.instance.id=a");
    var restarts = subscriber(NEW, "group.instance.id=b");
    var shares = settle(2);
    Optional<Integer> epoch = describe().groupEpoch();

    stop(restarts);
    subscriber(NEW, "group.instance.id=b");

    assertThat(settle(2)).isEqualTo(shares);
    assertThat(describe().groupEpoch()).isEqualTo(epoch);
  }

  @ParameterizedTest
  @ValueSource(strings = {"Range", "CooperativeSticky"})
  void aLiveGroupMovesToTheNewProtocolAndBack(String assignor) throws Exception {
    newTopic(6);
    String[] classic = {
      "heartbeat.interval.ms=100",
      "partition.assignment.strategy=org.apache.kafka.clients.consumer." + assignor + "Assignor"
    };
    var first = subscriber(classic);
    settle(6);

    var upgraded = subscriber(NEW);
    settle(6);
    subscriber(classic);
    settle(6);
    assertThat(describe().type()).isEqualTo(GroupType.CONSUMER);
    stop(first);
    settle(6);

    stop(upgraded);
    assertThat(settle(6)).containsExactly(List.of(0, 1, 2, 3, 4, 5));
    assertThat(describe().type()).isEqualTo(GroupType.CLASSIC);
  }

  @Test
  void anUnknownAssignorIsNamedWithThoseThatThereAre() {
    var consumer = subscriber(NEW, "group.remote.assignor=fairest");

    assertThatThrownBy(() -> consumer.poll(Duration.ofSeconds(30)))
        .isInstanceOf(UnsupportedAssignorException.class)
        .hasMessageContainingAll("fairest", "uniform");
  }

  @Test
  void aGroupsConfigsAreHeldToTheBrokersBounds() {
    var config = new ResourceConfigs(admin(), new ConfigResource(ConfigResource.Type.GROUP, group));
    String timeout = "consumer.session.timeout.ms";
    assertThat(config.get(timeout).value()).isEqualTo("45000");

    config.set(timeout + "=50000").awaitValue(timeout, "50000");
    for (String bad :
        List.of(
            timeout + "=1",
            timeout + "=long",
            "consumer.heartbeat.interval.ms=20000",
            "colour=red")) {
      assertThatThrownBy(() -> config.set(bad))
          .as(bad)
          .hasCauseInstanceOf(InvalidConfigurationException.class);
    }

    assertThat(config.get(timeout).source())
        .isEqualTo(ConfigEntry.ConfigSource.DYNAMIC_GROUP_CONFIG);
    config.change(OpType.DELETE, timeout).awaitValue(timeout, "45000");
  }
}
