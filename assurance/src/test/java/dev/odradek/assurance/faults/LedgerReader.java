package dev.odradek.assurance.faults;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.BitSet;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;

/**
 * Reads the ledger topic with read_committed. It fails on an aborted or duplicate entry, and sums
 * up the balances.
 */
final class LedgerReader implements AutoCloseable {
  private final KafkaConsumer<String, String> reader;
  private final long[] balances = new long[TransferWorker.ACCOUNTS];
  private final BitSet debited = new BitSet();
  private final BitSet credited = new BitSet();
  private long entries;

  LedgerReader(String addresses) {
    reader =
        new KafkaConsumer<>(
            Map.of(
                "bootstrap.servers",
                addresses,
                "isolation.level",
                "read_committed",
                "auto.offset.reset",
                "earliest",
                "request.timeout.ms",
                "5000"),
            new StringDeserializer(),
            new StringDeserializer());
    reader.assign(
        IntStream.range(0, SequenceWorkload.PARTITIONS)
            .mapToObj(index -> new TopicPartition(TransferWorker.LEDGER, index))
            .toList());
  }

  /** Polls once, and returns the number of entries read so far. */
  long poll() {
    for (ConsumerRecord<String, String> entry : reader.poll(Duration.ofMillis(100))) {
      String[] parts = entry.value().split(" ", 3);
      int order = Integer.parseInt(parts[0]);
      long amount = Long.parseLong(parts[1]);
      BitSet side = amount < 0 ? debited : credited;
      if (parts[2].equals(TransferWorker.TO_BE_ABORTED) || side.get(order)) {
        throw new AssertionError("An aborted or second entry: " + entry);
      }
      side.set(order);
      balances[Integer.parseInt(entry.key())] += amount;
      entries++;
    }
    return entries;
  }

  void assertBalanced(long orders) {
    var expected = new long[TransferWorker.ACCOUNTS];
    LongStream.range(0, orders)
        .mapToObj(TransferWorker.Order::new)
        .forEach(
            order -> {
              expected[order.payer()] -= order.amount();
              expected[order.payee()] += order.amount();
            });
    assertThat(entries).isEqualTo(2 * orders);
    assertThat(balances).isEqualTo(expected);
  }

  @Override
  public void close() {
    reader.close();
  }
}
