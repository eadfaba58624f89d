package dev.odradek.compat.client;

import static org.assertj.core.api.Assertions.assertThat;

import dev.odradek.compat.WireTopic;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.ConsumerGroupDescription;
import org.apache.kafka.clients.admin.MemberDescription;
import org.apache.kafka.clients.consumer.ConsumerRebalanceListener;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;

class ConsumerGroupTest extends ClientTestBase {
  private static String strategy(String name) {
    return "partition.assignment.strategy=org.apache.kafka.clients.consumer." + name + "Assignor";
  }

  private KafkaConsumer<String, String> subscriber(String... configs) {
    var consumer = consumer(configs);
    consumer.subscribe(List.of(topic));
    return consumer;
  }

  /** Polls until the consumers share all of the partitions, and returns what each has. */
  private static List<List<Integer>> settle(
      int partitions, List<KafkaConsumer<String, String>> consumers) {
    return eventually()
        .until(
            () -> {
              consumers.forEach(consumer -> consumer.poll(Duration.ofMillis(10)));
              return consumers.stream()
                  .map(
                      consumer ->
                          consumer.assignment().stream()
                              .map(TopicPartition::partition)
                              .sorted()
                              .toList())
                  .toList();
            },
            shares ->
                !shares.contains(List.<Integer>of())
                    && shares.stream().mapToInt(List::size).sum() == partitions
                    && consumers.stream()
                            .map(consumer -> consumer.groupMetadata().generationId())
                            .distinct()
                            .count()
                        == 1);
  }

  private List<List<Integer>> shareTenAmongThree(String assignor) {
    newTopic(10);
    return settle(
        10,
        Stream.of("c0", "c1", "c2")
            .map(id -> subscriber("client.id=" + id, strategy(assignor)))
            .toList());
  }

  @Test
  void rangeGivesRunsInTheOrderOfClientIds() {
    assertThat(shareTenAmongThree("Range"))
        .containsExactly(List.of(0, 1, 2, 3), List.of(4, 5, 6), List.of(7, 8, 9));
  }

  @Test
  void roundRobinDealsInTheOrderOfClientIds() {
    assertThat(shareTenAmongThree("RoundRobin"))
        .containsExactly(List.of(0, 3, 6, 9), List.of(1, 4, 7), List.of(2, 5, 8));
  }

  @Test
  void aCooperativeMemberGivesUpOnlyWhatMoves() {
    newTopic(4);
    List<Integer> revoked = new ArrayList<>();
    var firstMember = consumer(strategy("CooperativeSticky"));
    firstMember.subscribe(
        List.of(topic),
        new ConsumerRebalanceListener() {
          @Override
          public void onPartitionsRevoked(Collection<TopicPartition> partitions) {
            partitions.forEach(partition -> revoked.add(partition.partition()));
          }

          @Override
          public void onPartitionsAssigned(Collection<TopicPartition> partitions) {}
        });
    settle(4, List.of(firstMember));

    var shares = settle(4, List.of(firstMember, subscriber(strategy("CooperativeSticky"))));

    assertThat(revoked).hasSize(2).containsExactlyInAnyOrderElementsOf(shares.get(1));
  }

  @Test
  void theOthersTakeOverFromAMemberThatLeaves() {
    newTopic(2);
    var stays = subscriber();
    var leaves = subscriber();
    settle(2, List.of(stays, leaves));

    leaves.close();

    assertThat(settle(2, List.of(stays))).containsExactly(List.of(0, 1));
  }

  @Test
  void aStaticMemberRestartsWithoutDisturbingTheGroup() {
    newTopic(2);
    var other = subscriber("group.instance.id=a");
    var restarts = subscriber("group.instance.id=b");
    var shares = settle(2, List.of(other, restarts));
    int generation = other.groupMetadata().generationId();

    restarts.close();

    assertThat(settle(2, List.of(other, subscriber("group.instance.id=b")))).isEqualTo(shares);
    assertThat(other.groupMetadata().generationId()).isEqualTo(generation);
  }

  @Test
  void aPatternPicksUpATopicThatIsMadeLater() {
    newTopic(1).append("early");
    var consumer = consumer("metadata.max.age.ms=100");
    consumer.subscribe(Pattern.compile(topic + ".*"));
    assertThat(values(consumer, 1)).containsExactly("early");

    WireTopic.create(connect(), topic + "-later", 1).append("late");

    assertThat(values(consumer, 1)).containsExactly("late");
  }

  @Test
  void theNextMemberResumesFromAnAutomaticCommit() {
    WireTopic orders = newTopic(1).append("a", "b");
    try (var consumer = subscriber()) {
      poll(consumer, 2);
    }

    orders.append("c");

    assertThat(values(subscriber(), 1)).containsExactly("c");
  }

  @Test
  void aConsumerThatAssignsItselfCanCommitByHand() {
    newTopic(1).append("a", "b");
    var commit = new OffsetAndMetadata(1, Optional.of(0), "nöte");
    var consumer = consumer("enable.auto.commit=false");
    consumer.assign(List.of(first));

    consumer.commitSync(Map.of(first, commit));

    assertThat(consumer("enable.auto.commit=false").committed(Set.of(first)))
        .containsEntry(first, commit);
    assertThat(values(subscriber(), 1)).containsExactly("b");
  }

  @Test
  void aGroupIsDescribedWithItsMembersIdsHostsAndPartitions() throws Exception {
    newTopic(1);
    settle(1, List.of(subscriber("client.id=c0")));

    ConsumerGroupDescription described =
        admin().describeConsumerGroups(List.of(group)).all().get().get(group);

    assertThat(described.partitionAssignor()).isEqualTo("range");
    MemberDescription member = described.members().iterator().next();
    assertThat(member.consumerId()).startsWith("c0-");
    assertThat(member.host()).isEqualTo("/127.0.0.1");
    assertThat(member.assignment().topicPartitions()).containsExactly(first);
  }
}
