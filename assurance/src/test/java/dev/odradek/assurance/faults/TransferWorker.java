package dev.odradek.assurance.faults;

import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;

/**
 * A process that consumes orders and writes a debit and a credit for each, in one transaction with
 * the consumed offsets. Its arguments are the bootstrap servers, its transactional id and its group
 * protocol.
 */
final class TransferWorker {
  static final String LEDGER = "ledger";
  static final String GROUP = "tellers";
  static final int ACCOUNTS = 24;

  /** Marks the entries of a transaction that is going to be aborted. */
  static final String TO_BE_ABORTED = "doomed";

  /** The transfer that a record of {@link SequenceWorkload}'s topic stands for. */
  record Order(long number) {
    int payer() {
      return (int) (number * 7 % ACCOUNTS);
    }

    int payee() {
      return (int) (number * 11 / 5 % ACCOUNTS);
    }

    long amount() {
      return 1 + number % 97;
    }
  }

  private TransferWorker() {}

  public static void main(String[] arguments) {
    while (true) {
      try {
        work(arguments[0], arguments[1], arguments[2]);
      } catch (KafkaException | IllegalStateException e) {
        System.out.println(Instant.now() + " starts again after " + e);
      }
    }
  }

  private static void work(String addresses, String id, String protocol) {
    Map<String, Object> config =
        new HashMap<>(
            Map.of(
                "bootstrap.servers",
                addresses,
                "request.timeout.ms",
                "5000",
                "transactional.id",
                id,
                "transaction.timeout.ms",
                "10000",
                "max.block.ms",
                "15000",
                "group.id",
                GROUP,
                "group.protocol",
                protocol,
                "enable.auto.commit",
                "false",
                "auto.offset.reset",
                "earliest"));
    if (protocol.equals("classic")) {
      config.putAll(Map.of("session.timeout.ms", "6000", "heartbeat.interval.ms", "1000"));
    }
    var producer = new KafkaProducer<>(config, new StringSerializer(), new StringSerializer());
    try (var consumer =
        new KafkaConsumer<>(config, new StringDeserializer(), new StringDeserializer())) {
      producer.initTransactions();
      consumer.subscribe(List.of(SequenceWorkload.TOPIC));
      var random = new Random();
      while (true) {
        ConsumerRecords<String, String> orders = consumer.poll(Duration.ofMillis(100));
        if (!orders.isEmpty()) {
          if (random.nextInt(5) == 0) {
            writeEntries(orders, TO_BE_ABORTED, producer, consumer);
            producer.flush();
            producer.abortTransaction();
          }
          writeEntries(orders, "meant", producer, consumer);
          producer.commitTransaction();
        }
      }
    } finally {
      producer.close(Duration.ZERO);
    }
  }

  private static void writeEntries(
      ConsumerRecords<String, String> orders,
      String label,
      KafkaProducer<String, String> producer,
      KafkaConsumer<String, String> consumer) {
    producer.beginTransaction();
    for (ConsumerRecord<String, String> record : orders) {
      var order = new Order(record.offset() * SequenceWorkload.PARTITIONS + record.partition());
      writeEntry(order, order.payer(), -order.amount(), label, producer);
      writeEntry(order, order.payee(), order.amount(), label, producer);
    }
    producer.sendOffsetsToTransaction(orders.nextOffsets(), consumer.groupMetadata());
  }

  @SuppressWarnings("FutureReturnValueIgnored") // A failed send fails the commit.
  private static void writeEntry(
      Order order, int account, long amount, String label, KafkaProducer<String, String> producer) {
    producer.send(
        new ProducerRecord<>(
            LEDGER, String.valueOf(account), order.number() + " " + amount + " " + label));
  }
}
