package dev.odradek.bench;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/**
 * A hundred consumers wait at the end of one partition. Each full batch is read by all of them
 * before the next is written.
 */
final class Tailing {
  private static final String TOPIC = "tailed";
  private static final int CONSUMERS = 100;
  private static final int BATCHES = 500;

  private final List<Link> consumers = new ArrayList<>();
  private long offset;

  private Tailing() {}

  static void run(Stage stage) throws IOException, InterruptedException {
    int port = stage.createTopic(TOPIC, 1, 1).get(0);
    var tailing = new Tailing();
    try (var producer = new RawProducer(port, TOPIC, Floods.RECORDS_PER_FULL_BATCH)) {
      while (tailing.consumers.size() < CONSUMERS) {
        tailing.consumers.add(new Link(port));
      }
      Stage.Cost cost = stage.timeWarm(() -> tailing.pass(producer));
      stage.note(
          Measure.TAILING_CPU,
          cost.cpuSecondsPerGigabyte((long) CONSUMERS * BATCHES * Floods.RECORDS_PER_FULL_BATCH));
    } finally {
      for (Link consumer : tailing.consumers) {
        consumer.close();
      }
    }
  }

  private void pass(RawProducer producer) throws IOException {
    for (int batch = 0; batch < BATCHES; batch++) {
      byte[] fetch = RawConsumer.encode(TOPIC, offset, 1 << 20, 30_000);
      for (Link consumer : consumers) {
        consumer.send(fetch);
      }
      producer.write();
      offset += Floods.RECORDS_PER_FULL_BATCH;
      for (Link consumer : consumers) {
        Bench.expect(
            offset - 1,
            RawConsumer.batchesIn(RawConsumer.receive(consumer)).get(0).lastOffset(),
            "as the last offset");
      }
    }
  }
}
