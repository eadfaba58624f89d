package dev.odradek.bench;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;

/** A large group that starts all at once. */
final class LargeGroup {
  private static final int PARTITIONS = 5000;
  private static final int MEMBERS = 500;

  private LargeGroup() {}

  static Map<Measure, Double> of(Contender contender, Path folder)
      throws IOException, InterruptedException {
    int port = Bench.freePort();
    try (Running broker = Running.launch(contender.prepare(folder, port), folder, port);
        Stage stage = Stage.of(broker)) {
      broker.awaitTopic("first");
      Stage.await(stage.admin().listConsumerGroupOffsets(Crowd.GROUP).all());
      stage.createTopic("wide", PARTITIONS, 1);
      stage.settle();
      try (var crowd = new Crowd(port, "wide", MEMBERS)) {
        return Map.of(
            Measure.GROUP_SETTLES, 1e3 * stage.time(() -> crowd.settle(PARTITIONS)).seconds());
      }
    }
  }
}
