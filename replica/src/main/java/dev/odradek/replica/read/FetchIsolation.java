package dev.odradek.replica.read;

import dev.odradek.log.LogView;

/** How far into a log a reader may see. */
public enum FetchIsolation {
  /** Up to the log end offset, for a follower. */
  LOG_END,
  /** Up to the high watermark, for a {@code read_uncommitted} consumer. */
  HIGH_WATERMARK,
  /** Up to the last stable offset, for a {@code read_committed} consumer. */
  TXN_COMMITTED;

  /** Returns the isolation for a request with the given {@code isolation_level}. */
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
