package dev.odradek.bench;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;

/**
 * Measures how long a large consumer group takes to balance when all of its members join at once.
 */
final class LargeGroupStudy {
  private static final int PARTITIONS = 5000;
  private static final int MEMBERS = 500;

  private LargeGroupStudy() {}

  static Map<Measure, Double> of(BenchTarget target, Path directory)
      throws IOException, InterruptedException {
    int port = Bench.freePort();
    try (BenchProcess broker =
            BenchProcess.launch(target.prepare(directory, port), directory, port);
        BenchSession session = BenchSession.of(broker)) {
      broker.awaitTopic("first");
      BenchSession.await(
          session.admin().listConsumerGroupOffsets(SimulatedConsumerGroup.GROUP).all());
      session.createTopic("wide", PARTITIONS, 1);
      session.awaitIdle();
      try (var group = new SimulatedConsumerGroup(port, "wide", MEMBERS)) {
        return Map.of(
            Measure.GROUP_SETTLES,
            1e3 * session.time(() -> group.awaitBalanced(PARTITIONS)).seconds());
      }
    }
  }
}
