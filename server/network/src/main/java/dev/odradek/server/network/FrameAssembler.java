package dev.odradek.server.network;

import dev.odradek.protocol.wire.MalformedException;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * Splits a connection's bytes into size-prefixed request frames, as Kafka's {@code NetworkReceive}
 * does.
 *
 * <p>A frame that arrives within one read is a slice of the read buffer, and is not copied. Any
 * other is copied into a buffer that grows as its bytes arrive, up to 64 KiB. Only when a frame
 * needs more than that is its whole size reserved from the {@link RequestMemoryPool}, which
 * explains why. While the pool has no room, {@link #poll} returns nothing and the connection stops
 * reading.
 */
final class FrameAssembler implements RequestMemoryPool.Waiter {
  /** How much of a frame is buffered before memory has to be reserved for it. */
  static final int UNRESERVED_BYTES = 64 * 1024;

  private static final int NO_FRAME = -1;

  private final ByteBufAllocator allocator;

  private final Executor loop;
  private final Runnable resume;
  private final Queue<ByteBuf> input = new ArrayDeque<>(2);
  private RequestMemoryPool memoryPool;
  private int maxFrameBytes;
  private int sizePrefix;
  private int sizePrefixBytes;
  private int frameBytes = NO_FRAME;
  private @Nullable ByteBuf partial;
  private int reservedBytes;
  private long framesFinished;
  private boolean isWaitingForMemory;
  private boolean isClosed;

  FrameAssembler(
      ByteBufAllocator allocator,
      RequestMemoryPool memoryPool,
      int maxFrameBytes,
      Executor loop,
      Runnable resume) {
    this.allocator = allocator;
    this.memoryPool = memoryPool;
    this.maxFrameBytes = maxFrameBytes;
    this.loop = loop;
    this.resume = resume;
  }

  /** Switches to another memory pool and frame size limit. Call it only between two frames. */
  void changeLimits(RequestMemoryPool newMemoryPool, int newMaxFrameBytes) {
    memoryPool = newMemoryPool;
    maxFrameBytes = newMaxFrameBytes;
  }

  /** Takes bytes that were read from the socket. */
  void add(ByteBuf bytes) {
    input.add(bytes);
  }

  /**
   * Returns the next complete frame, or null if there is none yet.
   *
   * @throws MalformedException if a size prefix is not positive or is above the limit
   */
  @Nullable RequestFrame poll() {
    RequestFrame frame = null;
    while (frame == null && !isWaitingForMemory && !input.isEmpty()) {
      ByteBuf bytes = input.element();
      if (frameBytes == NO_FRAME) {
        readSize(bytes);
      }
      if (frameBytes != NO_FRAME && bytes.isReadable()) {
        frame = readBody(bytes);
      }
      if (!bytes.isReadable()) {
        input.remove().release();
      }
    }
    return frame;
  }

  private void readSize(ByteBuf bytes) {
    for (; sizePrefixBytes < Integer.BYTES && bytes.isReadable(); sizePrefixBytes++) {
      sizePrefix = (sizePrefix << Byte.SIZE) | bytes.readUnsignedByte();
    }
    if (sizePrefixBytes == Integer.BYTES) {
      if (sizePrefix <= 0 || sizePrefix > maxFrameBytes) {
        throw new MalformedException(
            "it announces %d bytes, above the %d of socket.request.max.bytes or, before a login, sasl.server.max.receive.size. Is the client using TLS or HTTP?"
                .formatted(sizePrefix, maxFrameBytes));
      }
      frameBytes = sizePrefix;
      sizePrefixBytes = 0;
    }
  }

  private @Nullable RequestFrame readBody(ByteBuf bytes) {
    if (partial == null) {
      if (bytes.readableBytes() >= frameBytes) {
        return finish(bytes.readRetainedSlice(frameBytes));
      }
      int limitBytes = Math.min(frameBytes, UNRESERVED_BYTES);
      partial = allocator.directBuffer(Math.min(bytes.readableBytes(), limitBytes), limitBytes);
    }
    if (partial.maxWritableBytes() == 0) {
      if (reservedBytes == 0 && !memoryPool.reserve(frameBytes, this)) {
        isWaitingForMemory = true;
        return null;
      }
      reservedBytes = frameBytes;
      ByteBuf whole =
          memoryPool
              .chooseAllocator(allocator)
              .directBuffer(frameBytes, frameBytes)
              .writeBytes(partial);
      partial.release();
      partial = whole;
    }
    partial.writeBytes(bytes, Math.min(bytes.readableBytes(), partial.maxWritableBytes()));
    return partial.readableBytes() == frameBytes ? finish(partial) : null;
  }

  private RequestFrame finish(ByteBuf bytes) {
    var frame = new RequestFrame(bytes, memoryPool, reservedBytes);
    partial = null;
    reservedBytes = 0;
    frameBytes = NO_FRAME;
    framesFinished++;
    return frame;
  }

  @Override
  public void onGranted(int sizeBytes) {
    loop.execute(
        () -> {
          if (isClosed) {
            memoryPool.release(sizeBytes);
          } else {
            reservedBytes = sizeBytes;
            isWaitingForMemory = false;
            resume.run();
          }
        });
  }

  /** Returns true if some bytes have been read and not yet assembled into a frame. */
  boolean hasInput() {
    return !input.isEmpty();
  }

  long framesFinished() {
    return framesFinished;
  }

  boolean isWaitingForMemory() {
    return isWaitingForMemory;
  }

  /**
   * Returns the sequence number of the incomplete frame that holds reserved memory, or -1 if there
   * is none.
   */
  long frameHoldingMemory() {
    return reservedBytes > 0 ? framesFinished : NO_FRAME;
  }

  void close() {
    isClosed = true;
    memoryPool.cancelWait(this);
    input.forEach(ByteBuf::release);
    input.clear();
    if (partial != null) {
      finish(partial).release();
    }
  }
}
