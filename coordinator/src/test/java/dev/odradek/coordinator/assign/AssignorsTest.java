package dev.odradek.coordinator.assign;

import static org.assertj.core.api.Assertions.assertThat;

import dev.odradek.coordinator.assign.Assignor.Offer;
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

  private static Offer offer(int topic, int partitions, List<Integer> subscribers) {
    return new Offer(new Uuid(1, topic), partitions, subscribers);
  }

  private static List<Integer> all(int members) {
    return IntStream.range(0, members).boxed().toList();
  }

  private static List<List<Integer>> tenAmongThree(String name) {
    return Assignor.BY_NAME
        .get(name)
        .assign(List.of(offer(0, 10, all(3))), Assignor.nothingFor(3))
        .stream()
        .map(own -> own.stream().map(PartitionId::index).toList())
        .toList();
  }

  private List<Offer> anyOffers(int members, int topics, int maxPartitions, boolean doAllReadAll) {
    List<Offer> offers = new ArrayList<>();
    while (offers.size() < topics) {
      List<Integer> subscribers =
          all(members).stream().filter(member -> doAllReadAll || random.nextBoolean()).toList();
      if (!subscribers.isEmpty()) {
        offers.add(offer(offers.size(), 1 + random.nextInt(maxPartitions), subscribers));
      }
    }
    return offers;
  }

  private static List<PartitionId> partitionsOf(List<Offer> offers) {
    return offers.stream()
        .flatMap(
            offer ->
                IntStream.range(0, offer.partitions())
                    .mapToObj(index -> new PartitionId(offer.topicId(), index)))
        .toList();
  }

  /** Some partitions have no owner, some have one that no longer reads them, and one is gone. */
  private List<Set<PartitionId>> anyPast(int members, List<Offer> offers) {
    List<Set<PartitionId>> past = Assignor.nothingFor(members);
    int owners = 1 + random.nextInt(members);
    partitionsOf(offers).stream()
        .filter(each -> random.nextInt(5) > 0)
        .forEach(each -> past.get(random.nextInt(owners)).add(each));
    past.get(0).add(new PartitionId(new Uuid(9, 9), 0));
    return past;
  }

  @Test
  void rangeCutsATopicIntoRuns() {
    assertThat(tenAmongThree("range"))
        .containsExactly(List.of(0, 1, 2, 3), List.of(4, 5, 6), List.of(7, 8, 9));
  }

  @Test
  void roundRobinDealsThePartitionsOut() {
    assertThat(tenAmongThree("roundrobin"))
        .containsExactly(List.of(0, 3, 6, 9), List.of(1, 4, 7), List.of(2, 5, 8));
  }

  @ParameterizedTest
  @ValueSource(strings = {"uniform", "range", "roundrobin"})
  void everyPartitionHasExactlyOneOwnerAndThatReadsItsTopic(String name) {
    for (int round = 0; round < 300; round++) {
      int members = 1 + random.nextInt(9);
      List<Offer> offers = anyOffers(members, random.nextInt(6), 12, false);

      List<Set<PartitionId>> after =
          Assignor.BY_NAME.get(name).assign(offers, anyPast(members, offers));

      assertThat(after.stream().flatMap(Set::stream))
          .as("seed %d", SEED)
          .containsExactlyInAnyOrderElementsOf(partitionsOf(offers));
      for (Offer offer : offers) {
        assertThat(offer.subscribers().stream().flatMap(member -> after.get(member).stream()))
            .as("seed %d", SEED)
            .containsAll(partitionsOf(List.of(offer)));
      }
    }
  }

  @ParameterizedTest
  @CsvSource({"uniform,5", "roundrobin,5", "range,1"})
  void membersThatReadTheSameTopicsDifferByOnePartitionAtMost(String name, int topics) {
    for (int round = 0; round < 300; round++) {
      int members = 1 + random.nextInt(20);
      List<Offer> offers = anyOffers(members, topics, 30, true);

      IntSummaryStatistics loads =
          Assignor.BY_NAME.get(name).assign(offers, anyPast(members, offers)).stream()
              .mapToInt(Set::size)
              .summaryStatistics();

      assertThat(loads.getMax() - loads.getMin()).as("seed %d", SEED).isLessThanOrEqualTo(1);
    }
  }

  /** Unevenness first, and then moves. */
  private static int cost(List<Set<PartitionId>> before, List<Set<PartitionId>> after) {
    int cost = 0;
    for (int member = 0; member < after.size(); member++) {
      Set<PartitionId> had = before.get(member);
      cost +=
          100 * after.get(member).size() * after.get(member).size()
              + (int) after.get(member).stream().filter(each -> !had.contains(each)).count();
    }
    return cost;
  }

  private static int leastCost(
      List<Offer> offers,
      List<PartitionId> left,
      List<Set<PartitionId>> before,
      List<Set<PartitionId>> after) {
    if (left.isEmpty()) {
      return cost(before, after);
    }
    int least = Integer.MAX_VALUE;
    PartitionId next = left.get(0);
    for (int member : offers.get((int) next.topicId().lowBits()).subscribers()) {
      after.get(member).add(next);
      least = Math.min(least, leastCost(offers, left.subList(1, left.size()), before, after));
      after.get(member).remove(next);
    }
    return least;
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void noAssignmentIsMoreEvenThanUniformsOrAsEvenWithFewerMoves(boolean doAllReadAll) {
    for (int round = 0; round < 400; round++) {
      int members = 1 + random.nextInt(4);
      List<Offer> offers = anyOffers(members, doAllReadAll ? 2 : 4, 3, doAllReadAll);
      List<Set<PartitionId>> before = anyPast(members, offers);

      assertThat(cost(before, UNIFORM.assign(offers, before)))
          .as("seed %d, %s after %s", SEED, offers, before)
          .isEqualTo(leastCost(offers, partitionsOf(offers), before, Assignor.nothingFor(members)));
    }
  }

  @Test
  void uniformGivesEachMemberAMixOfTheTopics() {
    List<Set<PartitionId>> after =
        UNIFORM.assign(List.of(offer(0, 4, all(2)), offer(1, 4, all(2))), Assignor.nothingFor(2));

    assertThat(after.get(0))
        .extracting(each -> each.topicId().lowBits())
        .containsExactlyInAnyOrder(0L, 0L, 1L, 1L);
  }
}
