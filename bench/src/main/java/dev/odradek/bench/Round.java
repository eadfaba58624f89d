package dev.odradek.bench;

import java.io.IOException;
import java.net.ConnectException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** One life of one broker, on an empty folder, through all of the work. */
record Round(Process broker, int port) {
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
    ProcessBuilder command =
        contender
            .prepare(folder, port)
            .redirectErrorStream(true)
            .redirectOutput(folder.resolve("broker.log").toFile());
    long launchedNs = System.nanoTime();
    var round = new Round(command.start(), port);
    try {
      Map<Measure, Double> results = new EnumMap<>(Measure.class);
      round.awaitTopic("first");
      results.put(Measure.START, (System.nanoTime() - launchedNs) / 1e6);
      Thread.sleep(SETTLE_MS);
      results.put(Measure.IDLE_MEMORY, round.residentMebibytes());
      results.put(Measure.CPU_PER_REQUEST, round.cpuMicrosPerRequest());
      results.put(Measure.FULL_BATCHES, round.recordsPerSecondInFullBatches());
      results.put(Measure.STOCK_PRODUCER, round.stockProducer());
      results.put(Measure.STOCK_CONSUMER, round.stockConsumer());
      return results;
    } finally {
      round.broker.destroyForcibly().waitFor();
    }
  }

  private void awaitTopic(String topic) throws IOException, InterruptedException {
    for (int attempt = 0; attempt < 20_000 && broker.isAlive(); attempt++) {
      try (var producer = new RawProducer(port, topic, 1)) {
        if (producer.tryFirstWrite()) {
          return;
        }
      } catch (ConnectException notYetListening) {
        // The next attempt will tell.
      }
      Thread.sleep(5);
    }
    throw new IOException(
        "The broker never served " + topic + ". See broker.log under bench/target/work.");
  }

  private double residentMebibytes() throws IOException {
    String status = Files.readString(Path.of("/proc/" + broker.pid() + "/status"));
    return number("VmRSS:\\s*(\\d+)", status) / 1024;
  }

  private double cpuMicrosPerRequest() throws IOException, InterruptedException {
    awaitTopic("single");
    produce("single", 1, REQUESTS);
    Duration before = broker.info().totalCpuDuration().orElseThrow();
    produce("single", 1, REQUESTS);
    return broker.info().totalCpuDuration().orElseThrow().minus(before).toNanos() / 1e3 / REQUESTS;
  }

  private double recordsPerSecondInFullBatches() throws IOException, InterruptedException {
    awaitTopic("full");
    produce("full", RECORDS_PER_FULL_BATCH, FULL_BATCHES / 3);
    long startNs = System.nanoTime();
    produce("full", RECORDS_PER_FULL_BATCH, FULL_BATCHES);
    return 1e9 * FULL_BATCHES * RECORDS_PER_FULL_BATCH / (double) (System.nanoTime() - startNs);
  }

  /** Keeps one request in flight on each connection. */
  private void produce(String topic, int recordsPerBatch, int requests) throws IOException {
    List<RawProducer> producers = new ArrayList<>();
    for (int i = 0; i < requests + CONNECTIONS; i++) {
      if (i < CONNECTIONS) {
        producers.add(new RawProducer(port, topic, recordsPerBatch));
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
    awaitTopic("stock");
    String report =
        tool(
            "bin/kafka-producer-perf-test.sh --throughput -1 --record-size "
                + RawProducer.RECORD_BYTES);
    return number("(?m)^" + STOCK_RECORDS + " records sent, ([\\d.]+) records/sec", report);
  }

  private double stockConsumer() throws IOException, InterruptedException {
    // The tenth column is the rate once the group has been joined.
    return number(
        "(?m)^\\d[^,]*(?:,[^,]*){8}, ([\\d.]+)$", tool("bin/kafka-consumer-perf-test.sh"));
  }

  private String tool(String command) throws IOException, InterruptedException {
    String line =
        command
            + " --topic stock --num-records "
            + STOCK_RECORDS
            + " --bootstrap-server localhost:"
            + port;
    return Bench.run(new ProcessBuilder(line.split(" ")));
  }

  private static double number(String pattern, String text) throws IOException {
    Matcher found = Pattern.compile(pattern).matcher(text);
    if (!found.find()) {
      throw new IOException("No figure like " + pattern + " in:\n" + text);
    }
    return Double.parseDouble(found.group(1));
  }
}
