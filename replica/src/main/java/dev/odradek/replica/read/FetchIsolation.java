package dev.odradek.replica.read;

import dev.odradek.log.LogView;

/** How far into a log a reader may see. */
public enum FetchIsolation {
  /** All of it, as a follower does. */
  LOG_END,
  /** What every in-sync replica holds. Kafka calls this read_uncommitted. */
  HIGH_WATERMARK,
  /** That, up to the first open transaction: read_committed. */
  TXN_COMMITTED;

  /** The level is that of a request. */
  public static FetchIsolation of(boolean isConsumer, byte level) {
    return !isConsumer ? LOG_END : level == 0 ? HIGH_WATERMARK : TXN_COMMITTED;
  }

  long maxOffset(LogView view) {
    return switch (this) {
      case LOG_END -> view.logEndOffset();
      case HIGH_WATERMARK -> view.highWatermark();
      case TXN_COMMITTED -> view.lastStableOffset();
    };
  }
}
