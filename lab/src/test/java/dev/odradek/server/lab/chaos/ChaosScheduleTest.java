package dev.odradek.server.lab.chaos;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ChaosScheduleTest {
  private static List<ChaosSchedule.Step> steps(long seed, List<Integer> brokers, int count) {
    return Stream.generate(new ChaosSchedule(seed, brokers)::next).limit(count).toList();
  }

  @Test
  void aSeedAlwaysGivesTheSameStepsAndItsNeighbourOthers() {
    List<Integer> brokers = List.of(1, 2, 3);

    assertThat(steps(7, brokers, 50))
        .isEqualTo(steps(7, brokers, 50))
        .isNotEqualTo(steps(8, brokers, 50));
    assertThat(LongStream.range(0, 20).mapToObj(seed -> steps(seed, brokers, 1)).distinct())
        .hasSizeGreaterThan(8);
  }

  @Test
  void everyKindOfFaultComesUpAndNoLeaderMovesOnOneBroker() {
    assertThat(steps(1, List.of(0, 1, 2), 300))
        .extracting(step -> (Object) step.fault().getClass())
        .containsAll(List.of(ChaosFault.class.getPermittedSubclasses()));
    assertThat(steps(1, List.of(0), 300))
        .noneMatch(step -> step.fault() instanceof ChaosFault.Move);
  }

  @Test
  void thePausesAreShortAtFirstAndGrowToABound() {
    List<Long> pauses =
        steps(1, List.of(1), 500).stream().map(ChaosSchedule.Step::pauseMs).toList();

    assertThat(pauses.subList(0, 5)).allMatch(ms -> ms < 400);
    assertThat(pauses).anyMatch(ms -> ms > 5000).allMatch(ms -> ms <= 10_000);
  }
}
