package dev.odradek.assurance.soak;

import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;

import dev.odradek.compat.BrokerTestBase;
import dev.odradek.compat.WireClient;
import dev.odradek.compat.WireTopic;
import dev.odradek.protocol.message.FetchRequest;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.function.Executable;

/**
 * A steady mix of work by stock clients, in which topics, groups, producers and connections keep
 * being replaced by new ones.
 */
final class SoakWorkload implements AutoCloseable {
  private static final String STREAM = "stream";
  private static final String TABLE = "table";
  private static final int PARTITIONS = 6;
  private static final Duration POLL = Duration.ofMillis(100);

  private final String addresses;
  private final Admin admin;
  private final KafkaProducer<String, String> steady;
  private final ScheduledExecutorService threads = Executors.newScheduledThreadPool(8);
  private final List<Future<?>> jobs = new ArrayList<>();
  private final Map<String, LongAdder> done = new ConcurrentSkipListMap<>();

  SoakWorkload(String addresses) throws Exception {
    this.addresses = addresses;
    admin = Admin.create(Map.of("bootstrap.servers", addresses));
    admin
        .createTopics(
            List.of(
                new NewTopic(STREAM, PARTITIONS, (short) 3)
                    .configs(Map.of("retention.bytes", "4000000")),
                new NewTopic(TABLE, PARTITIONS, (short) 3)
                    .configs(Map.of("cleanup.policy", "compact", "delete.retention.ms", "10000"))))
        .all()
        .get();
    steady = producer(Map.of("compression.type", "lz4"));
    repeat(20, this::write);
    repeat(100, this::transact);
    repeat(200, this::createUseAndDeleteTopic);
    repeat(200, this::dropConnections);
    for (String protocol : List.of("classic", "classic", "consumer", "consumer")) {
      repeat(100, () -> joinAndLeaveGroup(protocol));
    }
  }

  private void repeat(int pauseMs, Executable job) {
    jobs.add(
        threads.scheduleWithFixedDelay(
            () -> assertDoesNotThrow(job), 0, pauseMs, TimeUnit.MILLISECONDS));
  }

  private void count(String what, long more) {
    done.computeIfAbsent(what, key -> new LongAdder()).add(more);
  }

  private static String newName() {
    return UUID.randomUUID().toString();
  }

  private KafkaProducer<String, String> producer(Map<String, Object> more) {
    Map<String, Object> config = new HashMap<>(more);
    config.putAll(Map.of("bootstrap.servers", addresses, "client.id", newName()));
    return new KafkaProducer<>(config, new StringSerializer(), new StringSerializer());
  }

  private KafkaConsumer<String, String> consumer(String group, String protocol, String reset) {
    return new KafkaConsumer<>(
        Map.of(
            "bootstrap.servers",
            addresses,
            "group.id",
            group,
            "group.protocol",
            protocol,
            "auto.offset.reset",
            reset,
            "isolation.level",
            "read_committed"),
        new StringDeserializer(),
        new StringDeserializer());
  }

  private void write() throws Exception {
    List<Future<?>> sent = new ArrayList<>();
    for (int i = 0; i < 100; i++) {
      int key = ThreadLocalRandom.current().nextInt(10_000);
      sent.add(
          steady.send(
              new ProducerRecord<>(
                  i % 2 == 0 ? STREAM : TABLE,
                  "key-" + key,
                  key % 10 == 0 ? null : newName() + newName() + newName())));
    }
    for (Future<?> each : sent) {
      each.get();
    }
    count("records", sent.size());
  }

  private void transact() throws Exception {
    try (var producer = producer(Map.of("transactional.id", newName()));
        var consumer = consumer(newName(), "classic", "latest")) {
      producer.initTransactions();
      for (int i = 0; i < 20; i++) {
        producer.beginTransaction();
        producer.send(new ProducerRecord<>(STREAM, "entry")).get();
        producer.send(new ProducerRecord<>(TABLE, "key-" + i, "entry")).get();
        producer.sendOffsetsToTransaction(
            Map.of(new TopicPartition(STREAM, 0), new OffsetAndMetadata(i)),
            consumer.groupMetadata());
        if (i % 4 == 0) {
          producer.abortTransaction();
        } else {
          producer.commitTransaction();
        }
        count("transactions", 1);
      }
    }
  }

  private void joinAndLeaveGroup(String protocol) {
    try (var consumer = consumer("readers-" + protocol, protocol, "latest")) {
      consumer.subscribe(List.of(STREAM, TABLE));
      for (Instant end = Instant.now().plusSeconds(ThreadLocalRandom.current().nextInt(3, 10));
          Instant.now().isBefore(end); ) {
        count("records read", consumer.poll(POLL).count());
      }
    }
    count("joins and leaves", 1);
  }

  private void createUseAndDeleteTopic() throws Exception {
    String topic = newName();
    admin.createTopics(List.of(new NewTopic(topic, 3, (short) 3))).all().get();
    try (var producer = producer(Map.of());
        var consumer = consumer(newName(), "consumer", "earliest")) {
      producer.send(new ProducerRecord<>(topic, "only")).get();
      consumer.subscribe(List.of(topic));
      BrokerTestBase.eventually().until(() -> consumer.poll(POLL).count() == 1);
    }
    admin.deleteTopics(List.of(topic)).all().get();
    count("topics", 1);
  }

  /** Closes one connection in the middle of a request, and one while its Fetch is waiting. */
  private void dropConnections() throws IOException {
    for (String address : addresses.split(",", -1)) {
      try (var half = new WireClient(address, null);
          var waiting = new WireClient(address, null)) {
        sendPartOfALargeRequest(half);
        waiting.send(
            new FetchRequest()
                .maxWaitMs(600_000)
                .minBytes(Integer.MAX_VALUE)
                .sessionEpoch(-1)
                .topics(
                    List.of(
                        new FetchRequest.FetchTopic()
                            .topic(TABLE)
                            .partitions(List.of(WireTopic.position(0, 0))))),
            11);
      }
      count("dropped connections", 2);
    }
  }

  static void sendPartOfALargeRequest(WireClient wire) throws IOException {
    wire.sendBytes(ByteBuffer.allocate(100_000).putInt(1_000_000).array());
  }

  /** Returns the counts of work done, or throws the failure that has stopped a job. */
  Map<String, LongAdder> progress() throws Exception {
    for (Future<?> job : jobs) {
      if (job.isDone()) {
        job.get();
      }
    }
    return done;
  }

  @Override
  public void close() {
    threads.shutdown();
    BrokerTestBase.eventually().until(threads::isTerminated);
    steady.close();
    admin.close();
  }
}
