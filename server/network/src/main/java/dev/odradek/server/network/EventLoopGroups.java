package dev.odradek.server.network;

import io.netty.channel.EventLoop;
import java.util.concurrent.Semaphore;
import org.jspecify.annotations.Nullable;

/**
 * A broker's two kinds of event loop: network loops and bulk loops.
 *
 * <p>Kafka's network threads put requests on a queue for its request handler threads. Here a
 * request runs to completion on its connection's event loop, from decoding to the response, which
 * saves two thread switches. The price is that all connections of a loop wait while one of them is
 * served: a heartbeat or a single small record would queue behind another client's megabytes.
 *
 * <p>So connections are kept apart by their traffic. Every connection starts on a network loop, and
 * its {@link EventLoopMigrator} moves it to a bulk loop while it keeps its loop busy for long
 * stretches. Both kinds run the same code. The difference is only that they are different threads,
 * so the operating system can interrupt a long request in favour of a short one.
 *
 * <p>There are as many bulk loops as network loops, and a connection moves between the two that
 * have the same index, which keeps connections as evenly spread as they were accepted. The bulk
 * loops are created at the first migration, so a lightly used broker never has them.
 *
 * <p>At most one connection migrates at a time, and {@link #shutdown} waits for it. A loop closes
 * only the channels that are registered with it, so a channel between two loops would stay open.
 */
final class EventLoopGroups {
  private final int threads;
  private final JoinableEventLoopGroup network;

  /** Held during a migration, and during the shutdown. */
  private final Semaphore migrationPermit = new Semaphore(1);

  /** Null until the first migration. Guarded by {@link #migrationPermit}. */
  private @Nullable JoinableEventLoopGroup bulk;

  EventLoopGroups(int threads) {
    this.threads = threads;
    network = new JoinableEventLoopGroup("network", threads);
  }

  JoinableEventLoopGroup network() {
    return network;
  }

  /**
   * Returns the loop of the other kind that has the same index as {@code from}, after which the
   * caller must call {@link #endMigration}. Returns null if another connection is migrating, or if
   * the loop cannot be started.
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
      // This starts the loop's thread while a failure can still be undone. Without a thread, the
      // migration would never end.
      counterpart.execute(() -> {});
      return counterpart;
    } catch (IllegalStateException
        // The connection stays where it is, and tries again later.
        | OutOfMemoryError noSelectorOrThread) {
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
