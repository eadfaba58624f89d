package dev.odradek.server.network;

import static dev.odradek.platform.UserText.quote;

import dev.odradek.platform.Clock;
import dev.odradek.protocol.message.ApiKey;
import dev.odradek.protocol.wire.MalformedException;
import dev.odradek.protocol.wire.Message;
import dev.odradek.server.api.DispatchTable;
import dev.odradek.server.api.Peer;
import dev.odradek.server.api.ProduceWindow;
import dev.odradek.server.api.Request;
import dev.odradek.server.logging.Loggers;
import dev.odradek.server.security.Door;
import dev.odradek.server.security.Login;
import dev.odradek.server.security.tls.Tls;
import dev.odradek.server.traffic.Visit;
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
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One client's requests, started and answered in the order they came.
 *
 * <p>A request starts when all before it have been answered; a Produce, as soon as those before it
 * have appended, while the {@link ProduceWindow} has room. One request is read ahead, to see
 * whether a waiting fetch is in its way. Beyond that, and while the client is not reading its
 * responses, nothing more is read. Nor is anything read past a step of a login, which decides what
 * the next frame is, or while a quota is being made up.
 */
final class Connection extends ChannelInboundHandlerAdapter implements Executor {
  private static final Logger LOG = LoggerFactory.getLogger(Connection.class);
  private static final Logger REQUESTS = LoggerFactory.getLogger(Loggers.REQUESTS);

  /**
   * What all of a broker's connections have in common. Those that are not in have a memory apart.
   */
  record Shared(
      Service service,
      NetworkSettings settings,
      RequestMemory memory,
      RequestMemory loginMemory,
      Lanes lanes,
      Census census,
      Clock clock) {}

  private final SocketChannel channel;
  private final Peer peer;
  private final Shared shared;
  private final Login login;
  private final Visit visit;
  private final FrameAssembler frames;
  private final ResponseWriter responses;
  private final Watchdog watchdog;
  private final QuotaBrake brake;
  private final LaneKeeper lane;
  private final Deque<Exchange> inFlight = new ArrayDeque<>(2);
  private @Nullable Vestibule vestibule;
  private @Nullable Exchange next;
  private long inFlightBytes;
  private boolean mayBeLost = true;
  private boolean isAdvancing;
  private boolean isClosed;

  private Connection(SocketChannel channel, Peer peer, Door door, Shared shared) {
    this.channel = channel;
    this.peer = peer;
    this.shared = shared;
    login = new Login(door);
    visit = shared.service().traffic().begin(peer.listener(), peer.remote());
    channel.closeFuture().addListener(closed -> visit.end());
    frames =
        new FrameAssembler(
            channel.alloc(),
            shared.loginMemory(),
            door.maxLoginFrameBytes(),
            this,
            this::advanceAndFlush);
    responses = new ResponseWriter(channel, door.tls() != null);
    watchdog = new Watchdog(shared, this);
    brake = new QuotaBrake(shared, this);
    lane = new LaneKeeper(channel, shared.lanes(), this::arrive);
  }

  /** Serves a channel that has just been accepted, or closes it if there are too many. */
  static void open(SocketChannel channel, Door door, Shared shared) {
    var peer = new Peer(door.listener(), channel.localAddress(), channel.remoteAddress());
    if (!shared.census().admit(peer)) {
      channel.close();
      return;
    }
    channel.closeFuture().addListener(closed -> shared.census().release(peer));
    var connection = new Connection(channel, peer, door, shared);
    Tls tls = door.tls();
    if (tls != null) {
      channel
          .pipeline()
          .addLast(tls.accept(channel.alloc(), connection.login.timer().excluding(door.threads())));
    }
    if (connection.login.isIn()) {
      connection.allowFullRequests();
    } else {
      connection.vestibule = new Vestibule(connection, door, shared);
      channel.pipeline().addLast(connection.vestibule);
    }
    channel.pipeline().addLast(connection);
  }

  private void allowFullRequests() {
    frames.widen(shared.memory(), shared.settings().maxRequestBytes());
  }

  Peer peer() {
    return peer;
  }

  Login login() {
    return login;
  }

  @Override
  public void channelActive(ChannelHandlerContext context) {
    watchdog.noteActivity();
  }

  @Override
  public void channelRead(ChannelHandlerContext context, Object bytes) {
    frames.add((ByteBuf) bytes);
    lane.crossIfDue();
    if (!lane.isCrossing()) {
      advance();
    }
  }

  /** Netty does not report the end of a channel that was between two loops. */
  private void arrive() {
    if (channel.isOpen()) {
      advanceAndFlush();
    } else {
      release();
    }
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
    release();
  }

  private void release() {
    isClosed = true;
    watchdog.stop();
    brake.stop();
    login.abandon();
    responses.close();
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
    if (isClosed || cause instanceof IOException || cause.getCause() instanceof SSLException) {
      close();
    } else {
      closeAfterFault(cause);
    }
  }

  private void closeAfterFault(Throwable cause) {
    LOG.error("Closing the connection from {} after a fault in the broker", peer.remote(), cause);
    close();
  }

  /** Runs a task on the event loop, unless the broker has stopped. */
  @Override
  public void execute(Runnable task) {
    try {
      channel.eventLoop().execute(() -> runOrPassOn(task));
    } catch (RejectedExecutionException e) {
      LOG.debug("Dropped work for {}, as the broker has stopped", peer.remote());
    }
  }

  /** The connection may have changed lanes since the task was queued. */
  private void runOrPassOn(Runnable task) {
    if (lane.isCrossing() || !channel.eventLoop().inEventLoop()) {
      execute(task);
      return;
    }
    try {
      task.run();
    } catch (RuntimeException e) { // Or its request would never be answered.
      closeAfterFault(e);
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
    visit.endTurn();
    lane.endTurn();
    channel.flush();
  }

  private void advance() {
    isAdvancing = true;
    try {
      while (!isClosed && responses.finish() && (answerFirst() || startNext())) {}
      channel
          .config()
          .setAutoRead(
              !isClosed
                  && next == null
                  && !frames.isWaitingForRoom()
                  && !isHoldingOff()
                  && !frames.hasInput());
    } catch (CompletionException e) {
      if (e.getCause() instanceof IOException dropped) {
        visit.hungUp(String.valueOf(dropped.getMessage()));
      }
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
    inFlightBytes -= first.sizeBytes();
    Message response = first.response().join();
    first.reportTo(visit, response);
    brake.charge(first, response);
    long startNanos = brake.startWatch();
    int responseBytes = first.isSilent() ? 0 : responses.write(first.request(), response);
    brake.stopWatch(startNanos);
    lane.noteAnswer(first.sizeBytes(), responseBytes);
    String reason = first.reasonToHangUp();
    if (reason != null) {
      hangUp(reason);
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
    if (mayBeLost) {
      mayBeLost = shared.service().arrivals().note(peer, exchange.request(), channel::isActive);
    }
    inFlight.add(exchange);
    inFlightBytes += exchange.sizeBytes();
    long startNanos = brake.startWatch();
    exchange.start(visit);
    brake.stopWatch(startNanos);
    return true;
  }

  private boolean isHoldingOff() {
    return brake.isPaused() || (!inFlight.isEmpty() && inFlight.getLast().isOfLogin());
  }

  private @Nullable Exchange decodeNext() {
    if (isHoldingOff()) {
      return null;
    }
    if (vestibule != null && login.isIn()) {
      channel.pipeline().remove(vestibule);
      vestibule = null;
      allowFullRequests();
    }
    Frame frame = frames.poll();
    if (frame == null) {
      return null;
    }
    try {
      long startNanos = brake.startWatch();
      var exchange = new Exchange(this, shared.service(), decode(frame.bytes()), frame);
      brake.stopWatch(startNanos);
      return exchange;
    } catch (RuntimeException | OutOfMemoryError e) {
      frame.release();
      throw e;
    }
  }

  /** Nothing but the API's key is read of a request that its sender may not make. */
  private Request decode(ByteBuf frame) {
    DispatchTable table = shared.service().table();
    if (login.expectsBareMessage()) {
      return table.decodeBare(frame);
    }
    String objection =
        login.objectionTo(
            frame.isReadable(Short.BYTES) ? ApiKey.of(frame.getShort(frame.readerIndex())) : null);
    if (objection != null) {
      throw new MalformedException(objection);
    }
    return table.decode(frame);
  }

  /** The number of the request that holds reserved memory and has not started, or -1. */
  long requestHoldingRoom() {
    return next != null && next.holdsRoom()
        ? frames.framesFinished() - 1
        : frames.frameHoldingRoom();
  }

  private boolean mayStart(Exchange exchange) {
    return channel.isWritable()
        && !brake.isPaused()
        && (inFlight.isEmpty()
            || (exchange.isProduce()
                && inFlight.getLast().isAppendedProduce()
                && shared.service().produceWindow().hasRoom(inFlight.size(), inFlightBytes)));
  }

  void hangUp(String reason) {
    if (!isClosed) {
      visit.hungUp(reason);
      LOG.warn("Closing the connection from {}, because {}", peer.remote(), reason);
    }
    close();
  }

  void close() {
    isClosed = true;
    visit.endTurn();
    channel.flush().close();
  }
}
