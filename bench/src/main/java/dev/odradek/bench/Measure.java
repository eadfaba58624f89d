package dev.odradek.bench;

import java.util.Locale;

/**
 * A measured quantity: its title, its decimals, and its goal as how many times better than Kafka it
 * should be.
 */
enum Measure {
  LAUNCH("Launch to a served topic, ms", 0, 5),
  IDLE_MEMORY("Idle, MiB resident", 0, 4),
  CYCLE("A test's cycle, ms", 1, 8),
  SMALL_REQUESTS("Small requests, a second", 0, 2),
  CPU_PER_REQUEST("Small requests, µs of CPU each", 2, 3),
  BUSY_MEMORY("Small requests, MiB resident", 0, 4),
  FULL_BATCHES("Full batches, records a second", 0, 1.5),
  FULL_BATCHES_CPU("Full batches, CPU s per GB", 2, 2),
  STOCK_PRODUCER("Stock producer, records a second", 0, 1.5),
  STOCK_CONSUMER("Stock consumer, records a second", 0, 1),
  STOCK_CPU("Stock producer and consumer, CPU s per GB", 2, 2),
  LATENCY_MEDIAN("Send to receive, median µs", 0, 1.5),
  LATENCY_TAIL("Send to receive, 99th percentile µs", 0, 1.5),
  TRANSACTIONS("Transactions, commits a second", 0, 10),
  MANY_PARTITIONS("Create 3,000 partitions and write to each, ms", 0, 4),
  REPLICATED_BATCHES("Three brokers, records a second", 0, 1.5),
  REPLICATED_CPU("Three brokers, CPU s per GB", 2, 2),
  REPLICATED_TAIL("Three brokers, one record, 99th percentile µs", 0, 1.5),
  LZ4_CPU("Full batches in lz4, CPU s per GB", 2, 1.5),
  ZSTD_CPU("Full batches in zstd, CPU s per GB", 2, 1.5),
  TAILING_CPU("100 consumers tailing, CPU s per GB", 2, 1.5),
  SHARE_CONSUMERS("Eight share consumers, records a second", 0, 1.5),
  SHARE_CPU("Eight share consumers, CPU s per GB", 2, 2),
  SHARE_FIRST_RECORD("A new share consumer's first record, ms", 0, 5),
  STREAMS_FIRST_OUTPUT("A new Streams application's first output, ms", 0, 2),

  COMPACT_SMALL("Compacting 1 million keys, s", 2),
  COMPACT_LARGE("Compacting 10 million keys, s", 2),
  WRITE_SMALL("Writing 1 GB to a partition, s", 2),
  WRITE_LARGE("Writing 10 GB to a partition, s", 2),
  READ_SMALL("Reading 1 GB, s", 2),
  READ_LARGE("Reading 10 GB, s", 2),
  CPU_SMALL("CPU outside the kernel for writing and reading 1 GB, s", 2),
  CPU_LARGE("CPU outside the kernel for writing and reading 10 GB, s", 2),
  PEAK_MEMORY("Peak memory through all that, MiB resident", 0),
  RESTART_EMPTY("Restart on an empty partition, ms", 0),
  RESTART_LARGE("Restart on the one of 10 GB, ms", 0),
  GROUP_SETTLES("500 members settle on 5,000 partitions, ms", 0),
  FIRST_IN_JVM("First start in a JVM, up to a consumed record, ms", 0),
  CLIENTS_ALONE("The clients' part of that, against a running broker, ms", 0),
  WARM_IN_JVM("A later start and close, ms", 1),
  FIRST_RESETS("A reset of 10 topics, the median of a JVM's first 10, ms", 1),
  LATER_RESETS("The same, of the next 200", 1),
  DOCKER_RUN("`docker run` to a consumed record, ms", 0),
  KILL_LEADER("Longest wait after a leader's `kill -9`, ms", 0),
  KILL_CONTROLLER("The same, when it is also the controller", 0),
  KILL_MANY("The same, with 3,000 partitions", 0),
  STOP_LEADER("Longest wait after a leader's SIGTERM, ms", 0),

  PER_PARTITION("Create and write to a partition, of 30,000 or 3,000, µs", 0),
  PER_GROUP("Join, sync and commit in a group, of 10,000 or 1,000, µs", 0),
  PER_BUSY_CONNECTION("CPU for a request, with 1,000 or 100 busy connections, µs", 1),
  PER_SEGMENT("A fetch from anywhere in 1,000 or 100 segments, µs", 0),
  IDLE_CPU("Idle with all of that, % of a core", 2),
  BESIDE_SLOW("A write's median beside a consumer that does not read, µs", 0),
  BESIDE_GREEDY_READER("The same beside a consumer that reads flat out", 0),
  BESIDE_GREEDY_WRITER("The same beside a producer that writes flat out", 0);

  final String title;
  final double goal;
  private final int decimals;

  Measure(String title, int decimals) {
    this(title, decimals, 0);
  }

  Measure(String title, int decimals, double goal) {
    this.title = title;
    this.decimals = decimals;
    this.goal = goal;
  }

  /** Returns true if more is better. */
  boolean isRate() {
    return title.endsWith("a second");
  }

  String print(double figure) {
    return String.format(Locale.ROOT, "%,." + decimals + "f", figure);
  }
}
