package dev.odradek.bench;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/**
 * A hundred consumers wait at the end of one partition. Each full batch is read by all of them
 * before the next is written.
 */
final class TailingWorkload {
  private static final String TOPIC = "tailed";
  private static final int CONSUMERS = 100;
  private static final int BATCHES = 500;

  private final List<BlockingConnection> consumers = new ArrayList<>();
  private long offset;

  private TailingWorkload() {}

  static void run(BenchSession session) throws IOException, InterruptedException {
    int port = session.createTopic(TOPIC, 1, 1).get(0);
    var tailing = new TailingWorkload();
    try (var producer = new RawProducer(port, TOPIC, PipelinedWorkloads.RECORDS_PER_FULL_BATCH)) {
      while (tailing.consumers.size() < CONSUMERS) {
        tailing.consumers.add(new BlockingConnection(port));
      }
      BenchSession.Cost cost = session.timeWarm(() -> tailing.pass(producer));
      session.report(
          Measure.TAILING_CPU,
          cost.cpuSecondsPerGigabyte(
              (long) CONSUMERS * BATCHES * PipelinedWorkloads.RECORDS_PER_FULL_BATCH));
    } finally {
      for (BlockingConnection consumer : tailing.consumers) {
        consumer.close();
      }
    }
  }

  private void pass(RawProducer producer) throws IOException {
    for (int batch = 0; batch < BATCHES; batch++) {
      byte[] fetch = RawConsumer.encode(TOPIC, offset, 1 << 20, 30_000);
      for (BlockingConnection consumer : consumers) {
        consumer.send(fetch);
      }
      producer.write();
      offset += PipelinedWorkloads.RECORDS_PER_FULL_BATCH;
      for (BlockingConnection consumer : consumers) {
        Bench.expect(
            offset - 1,
            RawConsumer.batchesIn(RawConsumer.receive(consumer)).get(0).lastOffset(),
            "as the last offset");
      }
    }
  }
}
