package dev.odradek.server.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.lang.ref.WeakReference;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/**
 * Halts the process when its heap stays full. The JVM would otherwise collect garbage for minutes,
 * without the memory to log or to act on SIGTERM.
 *
 * <p>{@code -XX:+ExitOnOutOfMemoryError} would act only at the end of that. It would also stop a
 * healthy broker for one request that is too large, which otherwise costs only that request's
 * connection.
 */
final class FullHeapMonitor {
  private static final int EXIT_STATUS = 3;
  private static final double FULL_RATIO = 0.9;
  private static final int MAX_FULL_SECONDS = 5;

  private final Runtime runtime = Runtime.getRuntime();

  /** Built in advance, because there may be no memory for it when it is needed. */
  private final byte[] exitMessage =
      ("The heap of "
              + (runtime.maxMemory() >> 20)
              + " MiB is full, so Odradek exits. Give it more, as with KAFKA_HEAP_OPTS=-Xmx2g."
              + System.lineSeparator())
          .getBytes(UTF_8);

  private FullHeapMonitor() {}

  static void start() {
    var thread = new Thread(new FullHeapMonitor()::watch, "odradek-heap-watch");
    thread.setDaemon(true);
    thread.start();
  }

  private void watch() {
    int fullSeconds = 0;
    while (fullSeconds < MAX_FULL_SECONDS || !isFullAfterGc()) {
      fullSeconds = isFull() && fullSeconds < MAX_FULL_SECONDS ? fullSeconds + 1 : 0;
      LockSupport.parkNanos(TimeUnit.SECONDS.toNanos(1));
    }
    System.err.write(exitMessage, 0, exitMessage.length);
    // A clean shutdown would need memory. The next start recovers the logs.
    runtime.halt(EXIT_STATUS);
  }

  private boolean isFull() {
    return runtime.totalMemory() - runtime.freeMemory() > FULL_RATIO * runtime.maxMemory();
  }

  /**
   * Returns true if the heap is still full after a collection. The weak reference shows whether one
   * took place, because a JVM can be told to ignore the request.
   */
  private boolean isFullAfterGc() {
    try {
      var garbage = new WeakReference<>(new Object());
      runtime.gc();
      return garbage.refersTo(null) && isFull();
    } catch (OutOfMemoryError e) {
      return true;
    }
  }
}
