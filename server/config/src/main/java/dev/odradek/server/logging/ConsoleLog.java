package dev.odradek.server.logging;

import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Locale;
import java.util.logging.Handler;
import java.util.logging.Level;
import java.util.logging.LogManager;
import java.util.logging.LogRecord;
import java.util.logging.Logger;

/** Sends the log to standard error, a line at a time. */
public final class ConsoleLog extends Handler {
  /**
   * The JDK's own manager would read its config file, and would drop all handlers as soon as a
   * signal starts the shutdown.
   */
  public static final class Manager extends LogManager {
    @Override
    public void readConfiguration() {}

    @Override
    public void reset() {}
  }

  /**
   * ZooKeeper's client logs a stack trace for each attempt to connect. The metadata store logs what
   * matters itself.
   */
  private final Logger zookeeper = Logger.getLogger("org.apache.zookeeper");

  /**
   * This logger would write the headers, with their credentials, of the request for an OAuth token.
   */
  private final Logger http = Logger.getLogger("sun.net.www.protocol.http.HttpURLConnection");

  /** This logger stays on, because it says why a voter has had to stop. */
  private final Logger voter =
      Logger.getLogger("org.apache.zookeeper.server.ZooKeeperCriticalThread");

  private ConsoleLog() {
    voter.setLevel(Level.SEVERE);
    http.setLevel(Level.OFF);
    zookeeper.setLevel(Level.OFF);
  }

  /** Installs the handler. It has to be called before anything logs. */
  public static void install() {
    System.setProperty("java.util.logging.manager", Manager.class.getName());
    Logger.getLogger("").addHandler(new ConsoleLog());
  }

  @Override
  public void publish(LogRecord record) {
    var time = LocalDateTime.ofInstant(record.getInstant(), zone());
    System.err.printf(
        Locale.ROOT,
        "%tFT%<tT.%<tL %s %s%n",
        time,
        LogLevel.of(record.getLevel()),
        record.getMessage());
    if (record.getThrown() != null) {
      record.getThrown().printStackTrace(System.err);
    }
  }

  /**
   * The JDK reads its time zones on first use. If it has no descriptor left then, it fails for good
   * with an error, which would end every thread that logs.
   */
  private static ZoneId zone() {
    try {
      return ZoneId.systemDefault();
    } catch (Error e) {
      return ZoneOffset.UTC;
    }
  }

  @Override
  public void flush() {}

  @Override
  public void close() {}
}
