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
 * Measures how one slow or greedy client affects another's write latency. The writer is tried on
 * each event loop, and the worst result counts.
 */
final class NeighboursStudy {
  private static final String BULK = "bulk";

  private final BenchSession session;
  private final List<RawProducer> probes = new ArrayList<>();

  private NeighboursStudy(BenchSession session) {
    this.session = session;
  }

  static List<Map<Measure, Double>> of(Path directory) throws IOException, InterruptedException {
    int port = Bench.freePort();
    try (BenchProcess broker =
            BenchProcess.launch(BenchTarget.ODRADEK.prepare(directory, port), directory, port);
        BenchSession session = BenchSession.of(broker)) {
      broker.awaitTopic("polite");
      return new NeighboursStudy(session).measure(port);
    }
  }

  private List<Map<Measure, Double>> measure(int port) throws IOException, InterruptedException {
    List<Integer> leader = session.createTopic(BULK, 1, 1);
    // The broker assigns connections to its event loops round robin, so this puts one on each.
    while (probes.size() < Runtime.getRuntime().availableProcessors()) {
      probes.add(new RawProducer(port, "polite", 1));
    }
    try (var writer =
            new PipelinedProducer(
                BULK,
                leader,
                1,
                RawProducer.batchOf(PipelinedWorkloads.RECORDS_PER_FULL_BATCH, Compression.NONE));
        var reader = new BlockingConnection(port);
        var slowReader = new BlockingConnection(port)) {
      session.sampleWarm(2, probes.get(0)::write);
      session.timeWarm(() -> writer.send(10_000));
      double alone = worstMedian();
      slowReader.send(RawConsumer.encode(BULK, 0, 50 << 20, 0));
      session.report(Measure.BESIDE_SLOW, worstMedian());
      session.report(
          Measure.BESIDE_GREEDY_READER,
          worstMedianBeside(() -> RawConsumer.fetch(reader, BULK, 0, 1 << 20)));
      session.report(Measure.BESIDE_GREEDY_WRITER, worstMedianBeside(() -> writer.send(1000)));
      return List.of(
          session.results(),
          session.results().keySet().stream().collect(toMap(measure -> measure, measure -> alone)));
    }
  }

  private double worstMedian() throws IOException, InterruptedException {
    double worst = 0;
    for (RawProducer producer : probes) {
      worst = Math.max(worst, BenchSession.percentile(BenchSession.sample(1, producer::write), 50));
    }
    return worst;
  }

  private double worstMedianBeside(BenchSession.Task load)
      throws IOException, InterruptedException {
    var neighbour = new FutureTask<>(() -> BenchSession.sample(probes.size() + 2, load));
    new Thread(neighbour).start();
    Thread.sleep(1000);
    double worst = worstMedian();
    BenchSession.await(neighbour);
    return worst;
  }
}
