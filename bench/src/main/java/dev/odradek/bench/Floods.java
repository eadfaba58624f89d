package dev.odradek.bench;

import dev.odradek.protocol.compression.Compression;
import dev.odradek.protocol.record.BatchView;
import java.io.IOException;

/** The workloads of pre-encoded requests. */
final class Floods {
  /** As many as fit the stock producer's batch of 16 KiB. */
  static final int RECORDS_PER_FULL_BATCH = 148;

  private static final int PARTITIONS = 4;
  private static final int SMALL_REQUESTS = 500_000;
  private static final int FULL_BATCHES = 30_000;
  private static final int REPLICATED_BATCHES = 10_000;

  private Floods() {}

  static void small(Stage stage) throws IOException, InterruptedException {
    Stage.Cost cost =
        run(stage, "small", 1, 16, RawProducer.batchOf(1, Compression.NONE), SMALL_REQUESTS);
    stage.note(Measure.SMALL_REQUESTS, SMALL_REQUESTS / cost.seconds());
    stage.note(Measure.CPU_PER_REQUEST, 1e6 * cost.cpuSeconds() / SMALL_REQUESTS);
    stage.note(Measure.BUSY_MEMORY, stage.broker().mebibytes("VmRSS"));
  }

  static void full(Stage stage) throws IOException, InterruptedException {
    Stage.Cost cost = fullBatches(stage, "full", 1, Compression.NONE, FULL_BATCHES);
    stage.note(Measure.FULL_BATCHES, FULL_BATCHES * RECORDS_PER_FULL_BATCH / cost.seconds());
    stage.note(
        Measure.FULL_BATCHES_CPU,
        cost.cpuSecondsPerGigabyte((long) FULL_BATCHES * RECORDS_PER_FULL_BATCH));
  }

  static void compressed(Stage stage) throws IOException, InterruptedException {
    long records = (long) FULL_BATCHES * RECORDS_PER_FULL_BATCH;
    stage.note(
        Measure.LZ4_CPU,
        fullBatches(stage, "lz4", 1, Compression.LZ4, FULL_BATCHES).cpuSecondsPerGigabyte(records));
    stage.note(
        Measure.ZSTD_CPU,
        fullBatches(stage, "zstd", 1, Compression.ZSTD, FULL_BATCHES)
            .cpuSecondsPerGigabyte(records));
  }

  static void replicated(Stage stage) throws IOException, InterruptedException {
    Stage.Cost cost = fullBatches(stage, "replicated", 3, Compression.NONE, REPLICATED_BATCHES);
    stage.note(
        Measure.REPLICATED_BATCHES, REPLICATED_BATCHES * RECORDS_PER_FULL_BATCH / cost.seconds());
    stage.note(
        Measure.REPLICATED_CPU,
        cost.cpuSecondsPerGigabyte((long) REPLICATED_BATCHES * RECORDS_PER_FULL_BATCH));
    try (var producer = new RawProducer(stage.createTopic("single", 1, 3).get(0), "single", 1)) {
      stage.note(
          Measure.REPLICATED_TAIL, Stage.percentile(stage.sampleWarm(4, producer::write), 99));
    }
  }

  private static Stage.Cost fullBatches(
      Stage stage, String topic, int replicas, Compression codec, int requests)
      throws IOException, InterruptedException {
    return run(
        stage, topic, replicas, 4, RawProducer.batchOf(RECORDS_PER_FULL_BATCH, codec), requests);
  }

  private static Stage.Cost run(
      Stage stage, String topic, int replicas, int connections, BatchView batch, int requests)
      throws IOException, InterruptedException {
    try (var flood =
        new Flood(topic, stage.createTopic(topic, PARTITIONS, replicas), connections, batch)) {
      Stage.Cost cost = stage.timeWarm(() -> flood.send(requests));
      stage.expectStored(topic, PARTITIONS, 2L * requests * batch.recordCount());
      return cost;
    }
  }
}
