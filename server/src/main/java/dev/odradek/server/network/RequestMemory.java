package dev.odradek.server.network;

import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.UnpooledByteBufAllocator;
import java.util.LinkedHashMap;
import java.util.Map;

/** The bytes that large requests may hold, across all connections. Any thread may call it. */
final class RequestMemory {
  /** A connection that wants room for one request. */
  interface Claimant {
    /** Called, on any thread, once room that had to be waited for has been set aside. */
    void onGranted(int sizeBytes);
  }

  /** A pool keeps what it has once handed out, and that is room which a huge request then lacks. */
  private static final int POOLED_BYTES = 16 << 20;

  private final long limitBytes;
  private final Map<Claimant, Integer> waiting = new LinkedHashMap<>();
  private long usedBytes;

  RequestMemory(long limitBytes) {
    this.limitBytes = limitBytes;
  }

  /** Returns false if the claimant has to wait. */
  synchronized boolean reserve(int sizeBytes, Claimant claimant) {
    if (take(sizeBytes)) {
      return true;
    }
    waiting.put(claimant, sizeBytes);
    return false;
  }

  private boolean take(int sizeBytes) {
    boolean fits = usedBytes == 0 || usedBytes + sizeBytes <= limitBytes;
    usedBytes += fits ? sizeBytes : 0;
    return fits;
  }

  /** Serves whoever fits, so that ordinary requests do not queue behind huge ones. */
  void release(int sizeBytes) {
    Map<Claimant, Integer> granted = new LinkedHashMap<>();
    synchronized (this) {
      usedBytes -= sizeBytes;
      waiting.forEach(
          (claimant, wanted) -> {
            if (take(wanted)) {
              granted.put(claimant, wanted);
            }
          });
      granted.keySet().forEach(waiting::remove);
    }
    granted.forEach(Claimant::onGranted);
  }

  /** Where a request that has been given room gets its buffer. */
  synchronized ByteBufAllocator allocatorInPlaceOf(ByteBufAllocator pool) {
    return usedBytes <= POOLED_BYTES ? pool : UnpooledByteBufAllocator.DEFAULT;
  }

  synchronized void withdraw(Claimant claimant) {
    waiting.remove(claimant);
  }

  synchronized boolean isContended() {
    return !waiting.isEmpty();
  }
}
