package dev.odradek.metadata.cluster;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;

import dev.odradek.metadata.security.SecuritySnapshot;
import dev.odradek.protocol.Uuid;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ReplicaPlacerTest {
  /** Returns a placer for brokers numbered from 1, in the given racks. */
  private static ReplicaPlacer placer(String... racks) {
    SortedMap<Integer, BrokerRegistration> brokers = new TreeMap<>();
    for (String rack : racks) {
      brokers.put(
          brokers.size() + 1,
          new BrokerRegistration(
              brokers.size() + 1, List.of(), Map.of(), rack, Uuid.ZERO, 0, false));
    }
    return new ReplicaPlacer(
        new ClusterSnapshot(
            "",
            1,
            brokers,
            Map.of(),
            Map.of(),
            Map.of(),
            Map.of(),
            Map.of(),
            SecuritySnapshot.EMPTY,
            FeatureLevels.NONE));
  }

  private static Collection<Long> counts(Stream<Integer> brokers) {
    return brokers.collect(groupingBy(broker -> broker, counting())).values();
  }

  @Test
  void theFirstTopicIsPlacedRoundRobin() {
    assertThat(placer(null, null, null).place(List.of(), 4, 2))
        .containsExactly(List.of(1, 2), List.of(2, 3), List.of(3, 1), List.of(1, 2));
  }

  @Test
  void manySmallTopicsEvenOut() {
    ReplicaPlacer placer = placer(null, null, null, null, null);
    List<List<Integer>> all =
        Stream.generate(() -> placer.place(List.of(), 1, 3).get(0)).limit(50).toList();

    assertThat(counts(all.stream().map(replicas -> replicas.get(0)))).containsOnly(10L);
    assertThat(counts(all.stream().flatMap(List::stream)))
        .hasSize(5)
        .allMatch(count -> Math.abs(count - 30) <= 1);
  }

  @Test
  void replicasShareARackOnlyWhenThereAreTooFew() {
    ReplicaPlacer placer = placer("a", "a", "a", "a", "b", "c");

    assertThat(placer.place(List.of(), 12, 3))
        .allSatisfy(replicas -> assertThat(replicas).contains(5, 6));
    assertThat(placer.place(List.of(), 12, 4))
        .allSatisfy(
            replicas -> assertThat(replicas).contains(5, 6).hasSize(4).doesNotHaveDuplicates());
  }
}
