package dev.odradek.bench;

import dev.odradek.protocol.compression.Compression;
import dev.odradek.protocol.record.BatchView;
import java.io.IOException;

/** The workloads that send pre-encoded requests. */
final class PipelinedWorkloads {
  /** This many records fit the stock producer's batch of 16 KiB. */
  static final int RECORDS_PER_FULL_BATCH = 148;

  private static final int PARTITIONS = 4;
  private static final int SMALL_REQUESTS = 500_000;
  private static final int FULL_BATCHES = 30_000;
  private static final int REPLICATED_BATCHES = 10_000;

  private PipelinedWorkloads() {}

  static void small(BenchSession session) throws IOException, InterruptedException {
    BenchSession.Cost cost =
        run(session, "small", 1, 16, RawProducer.batchOf(1, Compression.NONE), SMALL_REQUESTS);
    session.report(Measure.SMALL_REQUESTS, SMALL_REQUESTS / cost.seconds());
    session.report(Measure.CPU_PER_REQUEST, 1e6 * cost.cpuSeconds() / SMALL_REQUESTS);
    session.report(Measure.BUSY_MEMORY, session.broker().mebibytes("VmRSS"));
  }

  static void full(BenchSession session) throws IOException, InterruptedException {
    BenchSession.Cost cost = fullBatches(session, "full", 1, Compression.NONE, FULL_BATCHES);
    session.report(Measure.FULL_BATCHES, FULL_BATCHES * RECORDS_PER_FULL_BATCH / cost.seconds());
    session.report(
        Measure.FULL_BATCHES_CPU,
        cost.cpuSecondsPerGigabyte((long) FULL_BATCHES * RECORDS_PER_FULL_BATCH));
  }

  static void compressed(BenchSession session) throws IOException, InterruptedException {
    long records = (long) FULL_BATCHES * RECORDS_PER_FULL_BATCH;
    session.report(
        Measure.LZ4_CPU,
        fullBatches(session, "lz4", 1, Compression.LZ4, FULL_BATCHES)
            .cpuSecondsPerGigabyte(records));
    session.report(
        Measure.ZSTD_CPU,
        fullBatches(session, "zstd", 1, Compression.ZSTD, FULL_BATCHES)
            .cpuSecondsPerGigabyte(records));
  }

  static void replicated(BenchSession session) throws IOException, InterruptedException {
    BenchSession.Cost cost =
        fullBatches(session, "replicated", 3, Compression.NONE, REPLICATED_BATCHES);
    session.report(
        Measure.REPLICATED_BATCHES, REPLICATED_BATCHES * RECORDS_PER_FULL_BATCH / cost.seconds());
    session.report(
        Measure.REPLICATED_CPU,
        cost.cpuSecondsPerGigabyte((long) REPLICATED_BATCHES * RECORDS_PER_FULL_BATCH));
    try (var producer = new RawProducer(session.createTopic("single", 1, 3).get(0), "single", 1)) {
      session.report(
          Measure.REPLICATED_TAIL,
          BenchSession.percentile(session.sampleWarm(4, producer::write), 99));
    }
  }

  private static BenchSession.Cost fullBatches(
      BenchSession session, String topic, int replicas, Compression codec, int requests)
      throws IOException, InterruptedException {
    return run(
        session, topic, replicas, 4, RawProducer.batchOf(RECORDS_PER_FULL_BATCH, codec), requests);
  }

  private static BenchSession.Cost run(
      BenchSession session,
      String topic,
      int replicas,
      int connections,
      BatchView batch,
      int requests)
      throws IOException, InterruptedException {
    try (var pipeline =
        new PipelinedProducer(
            topic, session.createTopic(topic, PARTITIONS, replicas), connections, batch)) {
      BenchSession.Cost cost = session.timeWarm(() -> pipeline.send(requests));
      session.expectStored(topic, PARTITIONS, 2L * requests * batch.recordCount());
      return cost;
    }
  }
}
