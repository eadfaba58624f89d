package dev.odradek.server.network;

import io.netty.channel.EventLoop;
import java.util.concurrent.Semaphore;
import org.jspecify.annotations.Nullable;

/**
 * A broker's two sets of event loops. Connections that keep a loop busy for long at a time are
 * served in the bulk lane, so that a small request does not wait behind them.
 */
final class Lanes {
  private final int threads;
  private final Loops usual;

  /** A channel that is between two loops would be closed by neither. */
  private final Semaphore crossing = new Semaphore(1);

  /** Made when first needed, by whoever is crossing. */
  private @Nullable Loops bulk;

  Lanes(int threads) {
    this.threads = threads;
    usual = new Loops("network", threads);
  }

  Loops usual() {
    return usual;
  }

  /**
   * The loop's twin in the other lane, which keeps connections as evenly spread as they came. It is
   * null if another is crossing, and otherwise {@link #endCrossing} has to follow.
   */
  @Nullable EventLoop beginCrossing(EventLoop from) {
    if (!crossing.tryAcquire()) {
      return null;
    }
    try {
      bulk = bulk == null ? new Loops("bulk", threads) : bulk;
      int index = usual.all().indexOf(from);
      EventLoop twin =
          index >= 0 ? bulk.all().get(index) : usual.all().get(bulk.all().indexOf(from));
      twin.execute(() -> {}); // Starts its thread, without which a crossing would never end.
      return twin;
    } catch (IllegalStateException
        | OutOfMemoryError noSelectorOrThread) { // There may be one later.
      crossing.release();
      return null;
    }
  }

  void endCrossing() {
    crossing.release();
  }

  /** Closes every channel, and returns when the threads have ended. */
  void finish() {
    crossing.acquireUninterruptibly();
    try {
      usual.finish();
      if (bulk != null) {
        bulk.finish();
      }
    } finally {
      crossing.release();
    }
  }
}
