package dev.odradek.server.network;

import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.UnpooledByteBufAllocator;
import java.util.LinkedHashMap;
import java.util.Map;

/** The bytes that large requests may hold, across all connections. Any thread may call it. */
final class RequestMemoryPool {
  /** A connection that wants room for one request. */
  interface Waiter {
    /** Called, on any thread, once room that had to be waited for has been set aside. */
    void onGranted(int sizeBytes);
  }

  /** A pool keeps what it has once handed out, and that is room which a huge request then lacks. */
  private static final int MAX_POOLED_BYTES = 16 << 20;

  private final long limitBytes;
  private final Map<Waiter, Integer> waiting = new LinkedHashMap<>();
  private long usedBytes;

  RequestMemoryPool(long limitBytes) {
    this.limitBytes = limitBytes;
  }

  /** Returns false if the claimant has to wait. */
  synchronized boolean reserve(int sizeBytes, Waiter waiter) {
    if (tryReserve(sizeBytes)) {
      return true;
    }
    waiting.put(waiter, sizeBytes);
    return false;
  }

  private boolean tryReserve(int sizeBytes) {
    boolean fits = usedBytes == 0 || usedBytes + sizeBytes <= limitBytes;
    usedBytes += fits ? sizeBytes : 0;
    return fits;
  }

  /** Serves whoever fits, so that ordinary requests do not queue behind huge ones. */
  void release(int sizeBytes) {
    Map<Waiter, Integer> granted = new LinkedHashMap<>();
    synchronized (this) {
      usedBytes -= sizeBytes;
      waiting.forEach(
          (waiter, wantedBytes) -> {
            if (tryReserve(wantedBytes)) {
              granted.put(waiter, wantedBytes);
            }
          });
      granted.keySet().forEach(waiting::remove);
    }
    granted.forEach(Waiter::onGranted);
  }

  /** Where a request that has been given room gets its buffer. */
  synchronized ByteBufAllocator chooseAllocator(ByteBufAllocator pooledAllocator) {
    return usedBytes <= MAX_POOLED_BYTES ? pooledAllocator : UnpooledByteBufAllocator.DEFAULT;
  }

  synchronized void cancelWait(Waiter waiter) {
    waiting.remove(waiter);
  }

  synchronized boolean hasWaiters() {
    return !waiting.isEmpty();
  }
}
