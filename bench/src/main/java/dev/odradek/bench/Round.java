package dev.odradek.bench;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import javax.net.SocketFactory;

/** One life of one broker, on an empty folder, through all of the work. */
record Round(Running broker, int port, SocketFactory sockets, List<String> toolFlags) {
  private static final int CONNECTIONS = 16;
  private static final int REQUESTS = 320_000;

  /** As many as fit the stock producer's batch of 16 KiB. */
  private static final int RECORDS_PER_FULL_BATCH = 148;

  private static final int FULL_BATCHES = 48_000;
  private static final int STOCK_RECORDS = 3_000_000;
  private static final long SETTLE_MS = 5000;

  static Map<Measure, Double> of(Contender contender, Path folder)
      throws IOException, InterruptedException {
    int port = Bench.freePort();
    ProcessBuilder command = contender.prepare(folder, port);
    long launchedNs = System.nanoTime();
    try (Running broker = Running.launch(command, folder, port)) {
      var round = new Round(broker, port, SocketFactory.getDefault(), List.of());
      Map<Measure, Double> results = new EnumMap<>(Measure.class);
      broker.awaitTopic("first");
      results.put(Measure.START, (System.nanoTime() - launchedNs) / 1e6);
      Thread.sleep(SETTLE_MS);
      results.put(Measure.IDLE_MEMORY, broker.mebibytes("VmRSS"));
      results.put(Measure.CPU_PER_REQUEST, round.cpuMicrosPerRequest());
      results.putAll(round.throughput());
      return results;
    }
  }

  Map<Measure, Double> throughput() throws IOException, InterruptedException {
    Map<Measure, Double> results = new EnumMap<>(Measure.class);
    results.put(Measure.FULL_BATCHES, recordsPerSecondInFullBatches());
    results.put(Measure.STOCK_PRODUCER, stockProducer());
    results.put(Measure.STOCK_CONSUMER, stockConsumer());
    return results;
  }

  private double cpuMicrosPerRequest() throws IOException, InterruptedException {
    broker.awaitTopic("single");
    produce("single", 1, REQUESTS);
    double beforeSeconds = broker.cpuSeconds();
    produce("single", 1, REQUESTS);
    return 1e6 * (broker.cpuSeconds() - beforeSeconds) / REQUESTS;
  }

  private double recordsPerSecondInFullBatches() throws IOException, InterruptedException {
    broker.awaitTopic("full");
    produce("full", RECORDS_PER_FULL_BATCH, FULL_BATCHES / 3);
    long startNs = System.nanoTime();
    produce("full", RECORDS_PER_FULL_BATCH, FULL_BATCHES);
    return 1e9 * FULL_BATCHES * RECORDS_PER_FULL_BATCH / (double) (System.nanoTime() - startNs);
  }

  /** Keeps one request in flight on each connection. */
  void produce(String topic, int recordsPerBatch, int requests) throws IOException {
    List<RawProducer> producers = new ArrayList<>();
    for (int i = 0; i < requests + CONNECTIONS; i++) {
      if (i < CONNECTIONS) {
        producers.add(new RawProducer(new Link(port, sockets), topic, recordsPerBatch));
      } else {
        producers.get(i % CONNECTIONS).awaitAcknowledgement();
      }
      if (i < requests) {
        producers.get(i % CONNECTIONS).send();
      } else {
        producers.get(i % CONNECTIONS).close();
      }
    }
  }

  private double stockProducer() throws IOException, InterruptedException {
    broker.awaitTopic("stock");
    String report =
        tool(
            "bin/kafka-producer-perf-test.sh --throughput -1 --record-size "
                + RawProducer.RECORD_BYTES);
    return Bench.number("(?m)^" + STOCK_RECORDS + " records sent, ([\\d.]+) records/sec", report);
  }

  double stockConsumer() throws IOException, InterruptedException {
    // The tenth column is the rate once the group has been joined.
    return Bench.number(
        "(?m)^\\d[^,]*(?:,[^,]*){8}, ([\\d.]+)$", tool("bin/kafka-consumer-perf-test.sh"));
  }

  private String tool(String command) throws IOException, InterruptedException {
    String line =
        command
            + " --topic stock --num-records "
            + STOCK_RECORDS
            + " --bootstrap-server localhost:"
            + port;
    var tool = new ProcessBuilder(line.split(" "));
    tool.command().addAll(toolFlags);
    return Bench.run(tool);
  }
}
