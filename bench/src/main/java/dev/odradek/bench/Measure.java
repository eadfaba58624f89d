package dev.odradek.bench;

import java.util.Locale;

/** What is measured, and how it is shown. */
enum Measure {
  START("Launch to a first stored record, ms", "%,.0f"),
  IDLE_MEMORY("Idle memory, MiB resident", "%,.0f"),
  CPU_PER_REQUEST("Broker CPU per one-record request, microseconds", "%,.1f"),
  SMALL_REQUESTS("One-record requests a second", "%,.0f"),
  FULL_BATCHES("Full batches, records a second", "%,.0f"),
  STOCK_PRODUCER("Stock producer, records a second", "%,.0f"),
  STOCK_CONSUMER("Stock consumer, records a second", "%,.0f"),
  STOCK_CONSUMER_AGAIN("The same, on a second reading", "%,.0f"),
  COMPACT_SMALL("Compacting 1 million keys, s", "%,.2f"),
  COMPACT_LARGE("Compacting 10 million keys, s", "%,.2f"),
  WRITE_SMALL("Writing 1 GB to a partition, s", "%,.2f"),
  WRITE_LARGE("Writing 10 GB to a partition, s", "%,.2f"),
  READ_SMALL("Reading 1 GB, s", "%,.2f"),
  READ_LARGE("Reading 10 GB, s", "%,.2f"),
  CPU_SMALL("CPU outside the kernel for writing and reading 1 GB, s", "%,.2f"),
  CPU_LARGE("CPU outside the kernel for writing and reading 10 GB, s", "%,.2f"),
  PEAK_MEMORY("Peak memory through all that, MiB resident", "%,.0f"),
  RESTART_EMPTY("Restart on an empty broker, ms", "%,.0f"),
  RESTART_LARGE("Restart on all that, ms", "%,.0f"),
  TRANSACTIONS("Back-to-back transactions of one producer, a second", "%,.0f"),
  GROUP_SETTLES("500 members settle on 5,000 partitions, ms", "%,.0f"),
  FIRST_IN_JVM("First start in a JVM, up to a consumed record, ms", "%,.0f"),
  CLIENTS_ALONE("The clients' part of that, against a running broker, ms", "%,.0f"),
  WARM_IN_JVM("A later start and close, ms", "%,.1f"),
  DOCKER_RUN("`docker run` to a consumed record, ms", "%,.0f"),
  KILL_LEADER("Longest wait after a leader's `kill -9`, ms", "%,.0f"),
  KILL_CONTROLLER("The same, when it is also the controller", "%,.0f"),
  KILL_MANY("The same, with 3,000 partitions", "%,.0f"),
  STOP_LEADER("Longest wait after a leader's SIGTERM, ms", "%,.0f");

  private final String title;
  private final String format;

  Measure(String title, String format) {
    this.title = title;
    this.format = format;
  }

  String row(double odradek, double kafka) {
    return String.format(
        Locale.ROOT,
        "| %s | " + format + " | " + format + " | %.2f |",
        title,
        odradek,
        kafka,
        odradek / kafka);
  }
}
