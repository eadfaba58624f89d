package dev.odradek.server.network;

import io.netty.channel.Channel;
import io.netty.channel.EventLoop;

/**
 * Weighs a connection's turns on its loop, and moves it to the lane that suits them. A turn is all
 * that is answered between two flushes.
 */
final class EventLoopMigrator {
  /** What any request costs, counted as bytes that could have been stored meanwhile. */
  private static final int REQUEST_COST_BYTES = 2048;

  private static final int HEAVY_FLUSH_BYTES = 8192;

  /** Turns of one kind must lead by this many, so that a burst moves nobody. */
  private static final int MAX_SCORE = 64;

  private final Channel channel;
  private final EventLoopGroups eventLoops;
  private final Runnable onMigrated;
  private long bytesSinceFlush;
  private int score;
  private boolean isOnBulkLoop;
  private volatile boolean isMigrating;

  /** {@code onMigrated} runs after each crossing, where it ends, even if the channel has closed. */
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

  /** While it is, nothing may touch the connection. Any thread may ask. */
  boolean isMigrating() {
    return isMigrating;
  }

  void migrateIfDue() {
    // Netty would carry on with an unfinished write on the old loop.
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
