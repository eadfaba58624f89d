package dev.odradek.server.network;

import io.netty.buffer.ByteBuf;

/**
 * The bytes of one request, and the room that was reserved for them. Its owner releases it once.
 */
record RequestFrame(ByteBuf bytes, RequestMemoryPool memoryPool, int reservedBytes) {
  void release() {
    bytes.release();
    if (reservedBytes > 0) {
      memoryPool.release(reservedBytes);
    }
  }
}
