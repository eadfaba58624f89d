package dev.odradek.server.network;

import io.netty.buffer.ByteBuf;

/**
 * The bytes of one request without its size prefix, and the memory that was reserved for them, if
 * any. Its owner must release it exactly once.
 */
record RequestFrame(ByteBuf bytes, RequestMemoryPool memoryPool, int reservedBytes) {
  void release() {
    bytes.release();
    if (reservedBytes > 0) {
      memoryPool.release(reservedBytes);
    }
  }
}
