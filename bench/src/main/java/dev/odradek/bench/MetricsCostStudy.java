package dev.odradek.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.odradek.protocol.compression.Compression;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.Future;
import java.util.stream.IntStream;

/**
 * Measures the cost of request metrics. A broker with them and one without take load in short
 * alternating turns, so that drift in the machine's speed affects both.
 */
final class MetricsCostStudy {
  private static final int TURNS = 280;
  private static final int WARM_TURNS = 50;
  private static final int REQUESTS_IN_TURN = 15_000;
  private static final int WARM_CYCLES = 20;

  /**
   * Prometheus usually scrapes every 15 s. Only the broker's own turns count towards that, since it
   * is idle between them.
   */
  private static final int SCRAPE_SECONDS = 15;

  private MetricsCostStudy() {}

  /** Returns the figures with metrics, and then those without. */
  static List<Map<Measure, Double>> of(Path directory) throws IOException, InterruptedException {
    int httpPort = Bench.freePort();
    try (BenchProcess with =
            launch(directory.resolve("with"), "http.listener=localhost:" + httpPort);
        BenchProcess without = launch(directory.resolve("without"), "metrics.enable=false")) {
      List<BenchProcess> brokers = List.of(with, without);
      List<PipelinedProducer> pipelines = List.of(pipelineTo(with), pipelineTo(without));
      List<Future<Double>> scrapes = new ArrayList<>();
      double[] cpuSeconds = new double[2];
      double[] seconds = new double[2];
      int nextScrapeSeconds = 0;
      for (int turn = -WARM_TURNS; turn < TURNS; turn++) {
        for (int side : turn % 2 == 0 ? List.of(0, 1) : List.of(1, 0)) {
          BenchProcess broker = brokers.get(side);
          double cpuBefore = broker.cpuSeconds();
          long startNs = System.nanoTime();
          if (side == 0
              && (turn < -WARM_TURNS / 2 || (turn >= 0 && seconds[0] >= nextScrapeSeconds))) {
            nextScrapeSeconds += turn < 0 ? 0 : SCRAPE_SECONDS;
            scrapes.add(ForkJoinPool.commonPool().submit(() -> scrape(httpPort)));
          }
          pipelines.get(side).send(REQUESTS_IN_TURN);
          cpuSeconds[side] += turn < 0 ? 0 : broker.cpuSeconds() - cpuBefore;
          seconds[side] += turn < 0 ? 0 : (double) (System.nanoTime() - startNs) / 1e9;
        }
      }
      for (Future<Double> scrape : scrapes) {
        BenchSession.await(scrape);
      }
      for (PipelinedProducer pipeline : pipelines) {
        pipeline.close();
      }
      double requests = (double) TURNS * REQUESTS_IN_TURN;
      return IntStream.of(0, 1)
          .<Map<Measure, Double>>mapToObj(
              side ->
                  new EnumMap<>(
                      Map.of(
                          Measure.CPU_PER_REQUEST,
                          1e6 * cpuSeconds[side] / requests,
                          Measure.SMALL_REQUESTS,
                          requests / seconds[side])))
          .toList();
    }
  }

  private static BenchProcess launch(Path directory, String config)
      throws IOException, InterruptedException {
    int port = Bench.freePort();
    ProcessBuilder command = BenchTarget.ODRADEK.prepare(Files.createDirectories(directory), port);
    BenchTarget.ODRADEK.setConfig(command, config);
    BenchProcess broker = BenchProcess.launch(command, directory, port);
    broker.awaitTopic("single");
    return broker;
  }

  private static PipelinedProducer pipelineTo(BenchProcess broker)
      throws IOException, InterruptedException {
    try (BenchSession session = BenchSession.of(broker)) {
      // A JVM that has seen only one kind of request compiles faster code than a real broker would
      // have.
      for (int i = 0; i < WARM_CYCLES; i++) {
        StockClientWorkloads.oneCycle(session);
      }
      return new PipelinedProducer(
          "small",
          session.createTopic("small", 4, 1),
          16,
          RawProducer.batchOf(1, Compression.NONE));
    }
  }

  private static double scrape(int port) throws IOException {
    try (InputStream page =
        URI.create("http://localhost:" + port + "/metrics").toURL().openStream()) {
      return Bench.number(
          "odradek_requests_total\\{api=\"Produce\"} (\\S+)",
          new String(page.readAllBytes(), UTF_8));
    }
  }
}
