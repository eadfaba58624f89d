package dev.odradek.replica.read;

import dev.odradek.log.LogView;

/** How far into a log a reader may see. */
public enum Isolation {
  /** All of it, as a follower does. */
  APPENDED,
  /** What every in-sync replica holds. Kafka calls this read_uncommitted. */
  REPLICATED,
  /** That, up to the first open transaction: read_committed. */
  STABLE;

  /** The level is that of a request. */
  public static Isolation of(boolean isConsumer, byte level) {
    return !isConsumer ? APPENDED : level == 0 ? REPLICATED : STABLE;
  }

  long endOf(LogView view) {
    return switch (this) {
      case APPENDED -> view.endOffset();
      case REPLICATED -> view.highWatermark();
      case STABLE -> view.stableOffset();
    };
  }
}
