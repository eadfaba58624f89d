package dev.odradek.bench;

import static java.util.stream.Collectors.toMap;

import dev.odradek.protocol.compression.Compression;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.FutureTask;

/**
 * What one slow or greedy client does to another's writes. The two share an event loop, or do not,
 * in turn, and the worse counts.
 */
final class Neighbours {
  private static final String BULK = "bulk";

  private final Stage stage;
  private final List<RawProducer> polite = new ArrayList<>();

  private Neighbours(Stage stage) {
    this.stage = stage;
  }

  static List<Map<Measure, Double>> of(Path folder) throws IOException, InterruptedException {
    int port = Bench.freePort();
    try (Running broker = Running.launch(Contender.ODRADEK.prepare(folder, port), folder, port);
        Stage stage = Stage.of(broker)) {
      broker.awaitTopic("polite");
      return new Neighbours(stage).measure(port);
    }
  }

  private List<Map<Measure, Double>> measure(int port) throws IOException, InterruptedException {
    List<Integer> leader = stage.createTopic(BULK, 1, 1);
    // Connections are dealt to the loops in turn.
    while (polite.size() < Runtime.getRuntime().availableProcessors()) {
      polite.add(new RawProducer(port, "polite", 1));
    }
    try (var writer =
            new Flood(
                BULK,
                leader,
                1,
                RawProducer.batchOf(Floods.RECORDS_PER_FULL_BATCH, Compression.NONE));
        var reader = new Link(port);
        var sluggard = new Link(port)) {
      stage.sampleWarm(2, polite.get(0)::write);
      stage.timeWarm(() -> writer.send(10_000));
      double alone = worstMedian();
      sluggard.send(RawConsumer.encode(BULK, 0, 50 << 20, 0));
      stage.note(Measure.BESIDE_SLOW, worstMedian());
      stage.note(
          Measure.BESIDE_GREEDY_READER,
          worstMedianBeside(() -> RawConsumer.fetch(reader, BULK, 0, 1 << 20)));
      stage.note(Measure.BESIDE_GREEDY_WRITER, worstMedianBeside(() -> writer.send(1000)));
      return List.of(
          stage.results(),
          stage.results().keySet().stream().collect(toMap(measure -> measure, measure -> alone)));
    }
  }

  private double worstMedian() throws IOException, InterruptedException {
    double worst = 0;
    for (RawProducer producer : polite) {
      worst = Math.max(worst, Stage.percentile(Stage.sample(1, producer::write), 50));
    }
    return worst;
  }

  private double worstMedianBeside(Stage.Task greed) throws IOException, InterruptedException {
    var neighbour = new FutureTask<>(() -> Stage.sample(polite.size() + 2, greed));
    new Thread(neighbour).start();
    Thread.sleep(1000);
    double worst = worstMedian();
    Stage.await(neighbour);
    return worst;
  }
}
