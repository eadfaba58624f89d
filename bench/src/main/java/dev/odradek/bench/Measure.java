package dev.odradek.bench;

import java.util.Locale;

/** What is measured, and how it is shown. */
enum Measure {
  START("Launch to a first stored record, ms", "%,.0f"),
  IDLE_MEMORY("Idle memory, MiB resident", "%,.0f"),
  CPU_PER_REQUEST("Broker CPU per one-record request, microseconds", "%,.1f"),
  FULL_BATCHES("Full batches, records a second", "%,.0f"),
  STOCK_PRODUCER("Stock producer, records a second", "%,.0f"),
  STOCK_CONSUMER("Stock consumer, records a second", "%,.0f");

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
