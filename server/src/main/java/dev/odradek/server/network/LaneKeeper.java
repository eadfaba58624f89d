package dev.odradek.server.network;

import io.netty.channel.Channel;
import io.netty.channel.EventLoop;

/**
 * Weighs a connection's turns on its loop, and moves it to the lane that suits them. A turn is all
 * that is answered between two flushes.
 */
final class LaneKeeper {
  /** What any request costs, counted as bytes that could have been stored meanwhile. */
  private static final int REQUEST_COST_BYTES = 2048;

  private static final int HEAVY_TURN_BYTES = 8192;

  /** Turns of one kind must lead by this many, so that a burst moves nobody. */
  private static final int LEAD = 64;

  private final Channel channel;
  private final Lanes lanes;
  private final Runnable onArrival;
  private long turnBytes;
  private int heavyLead;
  private boolean isInBulk;
  private volatile boolean isCrossing;

  /** {@code onArrival} runs after each crossing, where it ends, even if the channel has closed. */
  LaneKeeper(Channel channel, Lanes lanes, Runnable onArrival) {
    this.onArrival = onArrival;
    this.channel = channel;
    this.lanes = lanes;
  }

  void noteAnswer(int requestBytes, int responseBytes) {
    turnBytes += (long) REQUEST_COST_BYTES + requestBytes + responseBytes;
  }

  void endTurn() {
    if (turnBytes > 0) {
      heavyLead =
          turnBytes >= HEAVY_TURN_BYTES
              ? Math.min(LEAD, heavyLead + 1)
              : Math.max(0, heavyLead - 1);
      turnBytes = 0;
    }
  }

  /** While it is, nothing may touch the connection. Any thread may ask. */
  boolean isCrossing() {
    return isCrossing;
  }

  void crossIfDue() {
    // Netty would carry on with an unfinished write on the old loop.
    if (isCrossing
        || heavyLead != (isInBulk ? 0 : LEAD)
        || channel.bytesBeforeUnwritable() <= channel.config().getWriteBufferHighWaterMark()) {
      return;
    }
    EventLoop target = lanes.beginCrossing(channel.eventLoop());
    if (target == null) {
      return;
    }
    isCrossing = true;
    isInBulk = !isInBulk;
    channel.config().setAutoRead(false);
    channel
        .deregister()
        .addListener(
            left -> {
              if (channel.isOpen()) {
                target.register(channel).addListener(joined -> arrive());
              } else {
                arrive();
              }
            });
  }

  private void arrive() {
    isCrossing = false;
    lanes.endCrossing();
    onArrival.run();
  }
}
