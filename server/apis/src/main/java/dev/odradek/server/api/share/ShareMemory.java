package dev.odradek.server.api.share;

import java.util.concurrent.atomic.AtomicLong;

/** Counts an estimate of the heap that share sessions and their partitions' windows take. */
final class ShareMemory {
  private final long limitBytes;
  private final AtomicLong usedBytes = new AtomicLong();

  ShareMemory(long limitBytes) {
    this.limitBytes = limitBytes;
  }

  /** Adds to the count. A negative amount releases bytes. */
  void charge(long bytes) {
    if (bytes != 0) {
      usedBytes.addAndGet(bytes);
    }
  }

  /** Sessions get only half, so that those which exist can still acquire records. */
  boolean hasRoomForSession(long bytes) {
    return usedBytes.get() + bytes <= limitBytes / 2;
  }

  boolean isFull() {
    return usedBytes.get() >= limitBytes;
  }
}
