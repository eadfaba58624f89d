package dev.odradek.integration;

import static org.assertj.core.api.Assertions.assertThat;

import dev.odradek.compat.BrokerTestBase;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.logging.Handler;
import java.util.logging.Level;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import java.util.logging.SimpleFormatter;

/** Captures everything that the brokers in this JVM log, at every level, until it is closed. */
public final class LogCapture extends Handler implements AutoCloseable {
  private final List<Logger> loggers =
      List.of(Logger.getLogger("dev.odradek"), Logger.getLogger("kafka"));
  private final Queue<String> lines = new ConcurrentLinkedQueue<>();

  public LogCapture() {
    for (Logger logger : loggers) {
      logger.setLevel(Level.ALL);
      logger.setUseParentHandlers(false);
      logger.addHandler(this);
    }
  }

  @Override
  public void publish(LogRecord record) {
    lines.add(new SimpleFormatter().format(record));
  }

  public List<String> linesWith(String text) {
    return lines.stream().filter(line -> line.contains(text)).toList();
  }

  public String awaitOne(String text) {
    BrokerTestBase.eventually()
        .untilAsserted(() -> assertThat(lines).anyMatch(line -> line.contains(text)));
    assertThat(linesWith(text)).hasSize(1);
    return linesWith(text).get(0);
  }

  @Override
  public void flush() {}

  @Override
  public void close() {
    for (Logger logger : loggers) {
      logger.removeHandler(this);
      logger.setUseParentHandlers(true);
      logger.setLevel(null);
    }
  }
}
