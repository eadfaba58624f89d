package dev.odradek.server.network;

import io.netty.channel.Channel;
import io.netty.channel.EventLoop;

/**
 * Moves one connection between a network loop and a bulk loop, according to its traffic. {@link
 * EventLoopGroups} explains why there are two kinds.
 *
 * <p>The work between two flushes is what the loop's other connections have to wait for. It is
 * measured as the bytes of the requests and responses, plus a fixed cost for each request, and is
 * heavy from 8 KiB on. So four pipelined small requests are heavy too. A heavy flush adds one to a
 * score, and a light flush takes one away, between 0 and 64. The connection moves to the bulk loop
 * when the score reaches 64, and back when it reaches 0, so a short burst moves nothing.
 *
 * <p>To migrate, the channel is deregistered from one loop and registered with the other. In
 * between it has no owning thread, so nothing may touch the connection's state, and {@link
 * Connection#execute} queues its tasks again until the migration has ended.
 */
final class EventLoopMigrator {
  /**
   * The fixed cost of a request, expressed as the bytes that could be appended in the same time.
   */
  private static final int REQUEST_COST_BYTES = 2048;

  private static final int HEAVY_FLUSH_BYTES = 8192;

  /** The score at which a connection moves to a bulk loop. */
  private static final int MAX_SCORE = 64;

  private final Channel channel;
  private final EventLoopGroups eventLoops;
  private final Runnable onMigrated;
  private long bytesSinceFlush;
  private int score;
  private boolean isOnBulkLoop;
  private volatile boolean isMigrating;

  /**
   * Creates the migrator of a channel that is on a network loop.
   *
   * @param onMigrated runs after each migration, on the loop where it ended, even if the channel
   *     has closed
   */
  EventLoopMigrator(Channel channel, EventLoopGroups eventLoops, Runnable onMigrated) {
    this.onMigrated = onMigrated;
    this.channel = channel;
    this.eventLoops = eventLoops;
  }

  void recordResponse(int requestBytes, int responseBytes) {
    bytesSinceFlush += (long) REQUEST_COST_BYTES + requestBytes + responseBytes;
  }

  void onFlush() {
    if (bytesSinceFlush > 0) {
      score =
          bytesSinceFlush >= HEAVY_FLUSH_BYTES
              ? Math.min(MAX_SCORE, score + 1)
              : Math.max(0, score - 1);
      bytesSinceFlush = 0;
    }
  }

  /** Returns true while the channel is between two loops. Any thread may call it. */
  boolean isMigrating() {
    return isMigrating;
  }

  /** Starts a migration if the score calls for one and it is possible at present. */
  void migrateIfDue() {
    // The last condition waits until all writes have left, because Netty would continue an
    // unfinished write on the old loop.
    if (isMigrating
        || score != (isOnBulkLoop ? 0 : MAX_SCORE)
        || channel.bytesBeforeUnwritable() <= channel.config().getWriteBufferHighWaterMark()) {
      return;
    }
    EventLoop target = eventLoops.beginMigration(channel.eventLoop());
    if (target == null) {
      return;
    }
    isMigrating = true;
    isOnBulkLoop = !isOnBulkLoop;
    channel.config().setAutoRead(false);
    channel
        .deregister()
        .addListener(
            deregistered -> {
              if (channel.isOpen()) {
                target.register(channel).addListener(registered -> finishMigration());
              } else {
                finishMigration();
              }
            });
  }

  private void finishMigration() {
    isMigrating = false;
    eventLoops.endMigration();
    onMigrated.run();
  }
}
