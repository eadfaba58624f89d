package dev.odradek.server.network;

import static dev.odradek.platform.UserText.quote;

import dev.odradek.platform.Clock;
import dev.odradek.protocol.wire.MalformedException;
import dev.odradek.protocol.wire.Message;
import dev.odradek.server.api.DispatchTable;
import dev.odradek.server.api.Peer;
import dev.odradek.server.api.Request;
import dev.odradek.server.logging.Loggers;
import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.socket.SocketChannel;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One client's requests, started and answered in the order they came.
 *
 * <p>A request starts when all before it have been answered; a Produce, as soon as those before it
 * have appended. One request is read ahead, to see whether a waiting fetch is in its way. Beyond
 * that, and while the client is not reading its responses, nothing more is read.
 */
final class Connection extends ChannelInboundHandlerAdapter implements Executor {
  private static final Logger LOG = LoggerFactory.getLogger(Connection.class);
  private static final Logger REQUESTS = LoggerFactory.getLogger(Loggers.REQUESTS);
  private static final int MAX_IN_FLIGHT = 64;

  /** What all of a broker's connections have in common. */
  record Shared(DispatchTable table, NetworkSettings settings, RequestMemory memory, Clock clock) {}

  private final SocketChannel channel;
  private final Peer peer;
  private final DispatchTable table;
  private final FrameAssembler frames;
  private final Watchdog watchdog;
  private final Deque<Exchange> inFlight = new ArrayDeque<>(2);
  private @Nullable Exchange next;
  private boolean isAdvancing;
  private boolean isClosed;

  Connection(SocketChannel channel, String listener, Shared shared) {
    this.channel = channel;
    peer = new Peer(listener, channel.localAddress(), channel.remoteAddress());
    table = shared.table();
    frames =
        new FrameAssembler(
            channel.alloc(),
            shared.memory(),
            shared.settings().maxRequestBytes(),
            this,
            this::advanceAndFlush);
    watchdog = new Watchdog(shared, this);
  }

  Peer peer() {
    return peer;
  }

  @Override
  public void channelActive(ChannelHandlerContext context) {
    watchdog.noteActivity();
  }

  @Override
  public void channelRead(ChannelHandlerContext context, Object bytes) {
    frames.add((ByteBuf) bytes);
    advance();
  }

  @Override
  public void channelReadComplete(ChannelHandlerContext context) {
    flush();
  }

  @Override
  public void channelWritabilityChanged(ChannelHandlerContext context) {
    if (channel.isWritable()) {
      execute(this::advanceAndFlush); // Not from here, which is inside a flush.
    }
  }

  @Override
  public void channelInactive(ChannelHandlerContext context) {
    isClosed = true;
    watchdog.stop();
    frames.close();
    inFlight.forEach(Exchange::abandon);
    inFlight.clear();
    if (next != null) {
      next.abandon();
      next = null;
    }
  }

  @Override
  public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
    if (cause instanceof MalformedException) {
      hangUp("its request cannot be served: " + cause.getMessage());
      return;
    }
    // A client that drops its connection is no news.
    if (!(cause instanceof IOException)) {
      LOG.error("Closing the connection from {} after a fault in the broker", peer.remote(), cause);
    }
    close();
  }

  /** Runs a task on the event loop, unless the broker has stopped. */
  @Override
  public void execute(Runnable task) {
    try {
      channel.eventLoop().execute(task);
    } catch (RejectedExecutionException e) {
      LOG.debug("Dropped work for {}, as the broker has stopped", peer.remote());
    }
  }

  /** Any thread may call it. */
  void advanceSoon() {
    if (!channel.eventLoop().inEventLoop() || !isAdvancing) {
      execute(this::advanceAndFlush);
    }
  }

  private void advanceAndFlush() {
    advance();
    flush();
  }

  private void flush() {
    watchdog.noteActivity();
    channel.flush();
  }

  private void advance() {
    isAdvancing = true;
    try {
      while (!isClosed && (answerFirst() || startNext())) {}
      channel.config().setAutoRead(!isClosed && next == null && !frames.isWaitingForRoom());
    } catch (CompletionException e) {
      channel.pipeline().fireExceptionCaught(e.getCause());
    } catch (IOException e) {
      hangUp("its records cannot be read: " + e);
    } catch (RuntimeException | OutOfMemoryError e) {
      channel.pipeline().fireExceptionCaught(e);
    } finally {
      isAdvancing = false;
    }
  }

  private boolean answerFirst() throws IOException {
    if (!isFirstAnswered()) {
      return false;
    }
    Exchange first = inFlight.remove();
    Message response = first.response().join();
    String reason = first.reasonToHangUp();
    if (reason != null) {
      hangUp(reason);
    } else if (!first.isSilent()) {
      ResponseWriter.write(channel, first.request(), response);
    }
    return true;
  }

  private boolean isFirstAnswered() {
    return !inFlight.isEmpty() && inFlight.element().response().isDone();
  }

  private boolean startNext() {
    Exchange exchange = next == null ? decodeNext() : next;
    next = exchange;
    if (exchange == null) {
      return false;
    }
    if (!mayStart(exchange)) {
      if (!exchange.canWaitItsTurn()) {
        inFlight.forEach(Exchange::hurry);
      }
      return isFirstAnswered();
    }
    next = null;
    if (REQUESTS.isDebugEnabled()) {
      Request request = exchange.request();
      REQUESTS.debug(
          "{} v{} from {} at {}",
          request.key().title(),
          request.version(),
          quote(request.clientId()),
          peer.remote());
    }
    inFlight.add(exchange);
    exchange.start();
    return true;
  }

  private @Nullable Exchange decodeNext() {
    Frame frame = frames.poll();
    if (frame == null) {
      return null;
    }
    try {
      return new Exchange(this, table.decode(frame.bytes()), frame);
    } catch (RuntimeException | OutOfMemoryError e) {
      frame.release();
      throw e;
    }
  }

  /** The number of the request that holds reserved memory and has not started, or -1. */
  long requestHoldingRoom() {
    return next != null && next.holdsRoom()
        ? frames.framesFinished() - 1
        : frames.frameHoldingRoom();
  }

  private boolean mayStart(Exchange exchange) {
    return channel.isWritable()
        && (inFlight.isEmpty()
            || (exchange.isProduce()
                && inFlight.getLast().isAppendedProduce()
                && inFlight.size() < MAX_IN_FLIGHT));
  }

  void hangUp(String reason) {
    if (!isClosed) {
      LOG.warn("Closing the connection from {}, because {}", peer.remote(), reason);
    }
    close();
  }

  void close() {
    isClosed = true;
    channel.flush().close();
  }
}
