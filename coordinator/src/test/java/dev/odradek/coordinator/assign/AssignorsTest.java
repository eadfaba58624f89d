package dev.odradek.coordinator.assign;

import static org.assertj.core.api.Assertions.assertThat;

import dev.odradek.coordinator.assign.Assignor.AssignableTopic;
import dev.odradek.protocol.Uuid;
import java.util.ArrayList;
import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class AssignorsTest {
  private static final long SEED = Long.getLong("seed", 1);
  private static final Assignor UNIFORM = Assignor.BY_NAME.get("uniform");

  private final Random random = new Random(SEED);

  private static AssignableTopic topic(int topicNumber, int partitions, List<Integer> subscribers) {
    return new AssignableTopic(new Uuid(1, topicNumber), partitions, subscribers);
  }

  private static List<Integer> all(int members) {
    return IntStream.range(0, members).boxed().toList();
  }

  private static List<List<Integer>> tenAmongThree(String name) {
    return Assignor.BY_NAME
        .get(name)
        .assign(List.of(topic(0, 10, all(3))), Assignor.emptyAssignments(3))
        .stream()
        .map(own -> own.stream().map(PartitionId::index).toList())
        .toList();
  }

  private List<AssignableTopic> randomTopics(
      int members, int topicCount, int maxPartitions, boolean doAllReadAll) {
    List<AssignableTopic> topics = new ArrayList<>();
    while (topics.size() < topicCount) {
      List<Integer> subscribers =
          all(members).stream().filter(member -> doAllReadAll || random.nextBoolean()).toList();
      if (!subscribers.isEmpty()) {
        topics.add(topic(topics.size(), 1 + random.nextInt(maxPartitions), subscribers));
      }
    }
    return topics;
  }

  private static List<PartitionId> partitionsOf(List<AssignableTopic> topics) {
    return topics.stream()
        .flatMap(
            topic ->
                IntStream.range(0, topic.partitions())
                    .mapToObj(index -> new PartitionId(topic.topicId(), index)))
        .toList();
  }

  /**
   * Returns an assignment in which some partitions have no owner, some have one that does not
   * subscribe to them, and one does not exist.
   */
  private List<Set<PartitionId>> randomCurrentAssignment(
      int members, List<AssignableTopic> topics) {
    List<Set<PartitionId>> current = Assignor.emptyAssignments(members);
    int owners = 1 + random.nextInt(members);
    partitionsOf(topics).stream()
        .filter(each -> random.nextInt(5) > 0)
        .forEach(each -> current.get(random.nextInt(owners)).add(each));
    current.get(0).add(new PartitionId(new Uuid(9, 9), 0));
    return current;
  }

  @Test
  void rangeGivesEachMemberConsecutivePartitions() {
    assertThat(tenAmongThree("range"))
        .containsExactly(List.of(0, 1, 2, 3), List.of(4, 5, 6), List.of(7, 8, 9));
  }

  @Test
  void roundRobinGivesPartitionsToMembersInTurn() {
    assertThat(tenAmongThree("roundrobin"))
        .containsExactly(List.of(0, 3, 6, 9), List.of(1, 4, 7), List.of(2, 5, 8));
  }

  @ParameterizedTest
  @ValueSource(strings = {"uniform", "range", "roundrobin"})
  void everyPartitionHasExactlyOneOwnerAndThatReadsItsTopic(String name) {
    for (int round = 0; round < 300; round++) {
      int members = 1 + random.nextInt(9);
      List<AssignableTopic> topics = randomTopics(members, random.nextInt(6), 12, false);

      List<Set<PartitionId>> target =
          Assignor.BY_NAME.get(name).assign(topics, randomCurrentAssignment(members, topics));

      assertThat(target.stream().flatMap(Set::stream))
          .as("seed %d", SEED)
          .containsExactlyInAnyOrderElementsOf(partitionsOf(topics));
      for (AssignableTopic topic : topics) {
        assertThat(topic.subscribers().stream().flatMap(member -> target.get(member).stream()))
            .as("seed %d", SEED)
            .containsAll(partitionsOf(List.of(topic)));
      }
    }
  }

  @ParameterizedTest
  @CsvSource({"uniform,5", "roundrobin,5", "range,1"})
  void membersThatReadTheSameTopicsDifferByOnePartitionAtMost(String name, int topicCount) {
    for (int round = 0; round < 300; round++) {
      int members = 1 + random.nextInt(20);
      List<AssignableTopic> topics = randomTopics(members, topicCount, 30, true);

      IntSummaryStatistics loads =
          Assignor.BY_NAME
              .get(name)
              .assign(topics, randomCurrentAssignment(members, topics))
              .stream()
              .mapToInt(Set::size)
              .summaryStatistics();

      assertThat(loads.getMax() - loads.getMin()).as("seed %d", SEED).isLessThanOrEqualTo(1);
    }
  }

  /** Returns a cost in which unevenness outweighs any number of moves. */
  private static int cost(List<Set<PartitionId>> current, List<Set<PartitionId>> target) {
    int cost = 0;
    for (int member = 0; member < target.size(); member++) {
      Set<PartitionId> had = current.get(member);
      cost +=
          100 * target.get(member).size() * target.get(member).size()
              + (int) target.get(member).stream().filter(each -> !had.contains(each)).count();
    }
    return cost;
  }

  private static int leastCost(
      List<AssignableTopic> topics,
      List<PartitionId> left,
      List<Set<PartitionId>> current,
      List<Set<PartitionId>> target) {
    if (left.isEmpty()) {
      return cost(current, target);
    }
    int least = Integer.MAX_VALUE;
    PartitionId next = left.get(0);
    for (int member : topics.get((int) next.topicId().lowBits()).subscribers()) {
      target.get(member).add(next);
      least = Math.min(least, leastCost(topics, left.subList(1, left.size()), current, target));
      target.get(member).remove(next);
    }
    return least;
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void noAssignmentIsMoreEvenThanUniformsOrAsEvenWithFewerMoves(boolean doAllReadAll) {
    for (int round = 0; round < 400; round++) {
      int members = 1 + random.nextInt(4);
      List<AssignableTopic> topics = randomTopics(members, doAllReadAll ? 2 : 4, 3, doAllReadAll);
      List<Set<PartitionId>> current = randomCurrentAssignment(members, topics);

      assertThat(cost(current, UNIFORM.assign(topics, current)))
          .as("seed %d, %s after %s", SEED, topics, current)
          .isEqualTo(
              leastCost(topics, partitionsOf(topics), current, Assignor.emptyAssignments(members)));
    }
  }

  @Test
  void uniformGivesEachMemberAMixOfTheTopics() {
    List<Set<PartitionId>> target =
        UNIFORM.assign(
            List.of(topic(0, 4, all(2)), topic(1, 4, all(2))), Assignor.emptyAssignments(2));

    assertThat(target.get(0))
        .extracting(each -> each.topicId().lowBits())
        .containsExactlyInAnyOrder(0L, 0L, 1L, 1L);
  }
}
