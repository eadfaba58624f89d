package dev.odradek.log.store;

import dev.odradek.log.PartitionLog;
import dev.odradek.platform.Threads;
import java.io.IOException;
import java.util.Collection;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.atomic.AtomicInteger;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Flushes and closes logs at shutdown, several at once. A file system commits concurrent fsyncs in
 * one write, so this is much faster than closing thousands of logs in turn.
 */
final class LogCloser {
  private static final Logger LOG = LoggerFactory.getLogger(LogCloser.class);
  private static final int MAX_CLOSING_THREADS = 16;
  private static final int LOGS_PER_CLOSING_THREAD = 8;

  private LogCloser() {}

  /** Closes every log and shuts the executor down. Returns true if all of them were flushed. */
  static boolean closeAll(Collection<PartitionLog> logs, ExecutorService threads) {
    Queue<PartitionLog> waiting = new ConcurrentLinkedQueue<>(logs);
    var flushed = new AtomicInteger();
    Runnable closer =
        () -> {
          for (PartitionLog log = waiting.poll(); log != null; log = waiting.poll()) {
            flushed.addAndGet(close(log) ? 1 : 0);
          }
        };
    try {
      // This thread closes logs too.
      for (int i = 1;
          i < Math.min(MAX_CLOSING_THREADS, logs.size() / LOGS_PER_CLOSING_THREAD);
          i++) {
        threads.execute(closer);
      }
      closer.run();
    } finally {
      Threads.shutdownAndAwait(threads);
    }
    return flushed.get() == logs.size();
  }

  private static boolean close(PartitionLog log) {
    try {
      log.close();
      return true;
    } catch (IOException e) {
      LOG.error("Could not sync {}; the next start checks it: {}", log.dir().path(), e.toString());
      return false;
    }
  }
}
