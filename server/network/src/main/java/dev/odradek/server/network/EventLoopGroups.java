package dev.odradek.server.network;

import io.netty.channel.EventLoop;
import java.util.concurrent.Semaphore;
import org.jspecify.annotations.Nullable;

/**
 * A broker's two sets of event loops. Connections that keep a loop busy for long at a time are
 * served in the bulk lane, so that a small request does not wait behind them.
 */
final class EventLoopGroups {
  private final int threads;
  private final JoinableEventLoopGroup network;

  /** A channel that is between two loops would be closed by neither. */
  private final Semaphore migrationPermit = new Semaphore(1);

  /** Made when first needed, by whoever is crossing. */
  private @Nullable JoinableEventLoopGroup bulk;

  EventLoopGroups(int threads) {
    this.threads = threads;
    network = new JoinableEventLoopGroup("network", threads);
  }

  JoinableEventLoopGroup network() {
    return network;
  }

  /**
   * The loop's twin in the other lane, which keeps connections as evenly spread as they came. It is
   * null if another is crossing, and otherwise {@link #endMigration} has to follow.
   */
  @Nullable EventLoop beginMigration(EventLoop from) {
    if (!migrationPermit.tryAcquire()) {
      return null;
    }
    try {
      bulk = bulk == null ? new JoinableEventLoopGroup("bulk", threads) : bulk;
      int index = network.all().indexOf(from);
      EventLoop counterpart =
          index >= 0 ? bulk.all().get(index) : network.all().get(bulk.all().indexOf(from));
      counterpart.execute(() -> {}); // Starts its thread, without which a crossing would never end.
      return counterpart;
    } catch (IllegalStateException
        | OutOfMemoryError noSelectorOrThread) { // There may be one later.
      migrationPermit.release();
      return null;
    }
  }

  void endMigration() {
    migrationPermit.release();
  }

  /** Closes every channel, and returns when the threads have ended. */
  void shutdown() {
    migrationPermit.acquireUninterruptibly();
    try {
      network.shutdownAndJoin();
      if (bulk != null) {
        bulk.shutdownAndJoin();
      }
    } finally {
      migrationPermit.release();
    }
  }
}
