package dev.odradek.server.network;

import static dev.odradek.platform.Sanitizer.quote;

import dev.odradek.platform.Clock;
import dev.odradek.protocol.message.ApiKey;
import dev.odradek.protocol.wire.MalformedException;
import dev.odradek.protocol.wire.Message;
import dev.odradek.server.logging.Loggers;
import dev.odradek.server.metrics.ConnectionStats;
import dev.odradek.server.request.ConnectionInfo;
import dev.odradek.server.request.DispatchTable;
import dev.odradek.server.request.Request;
import dev.odradek.server.security.ListenerSecurity;
import dev.odradek.server.security.SaslServerAuthenticator;
import dev.odradek.server.security.tls.SslFactory;
import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.socket.SocketChannel;
import java.io.IOException;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One accepted connection: the Netty handler that takes a request from the socket to its API's
 * handler, and its response back. All of it runs on the connection's event loop.
 *
 * <p>The {@link FrameAssembler} splits the bytes into frames. A frame is decoded into an {@link
 * InFlightRequest}, if the {@link SaslServerAuthenticator} allows its API. The {@link
 * RequestSequencer} decides when its handler starts and when its response is due. The {@link
 * ClientQuotaThrottler} then records what it has used, and the {@link ResponseWriter} writes it.
 * Responses are flushed together, after all that one event allows has been done.
 *
 * <p>There is no request queue. When the connection cannot take another request, it stops reading
 * from the socket and TCP slows the client down. That is so while a decoded request waits for its
 * turn, a SASL request is in flight, a frame waits for memory, or the client is throttled. A client
 * that does not read its responses is stopped in the same way, because no request starts while the
 * channel is not writable.
 */
final class Connection extends ChannelInboundHandlerAdapter
    implements Executor, RequestSequencer.Transport<InFlightRequest> {
  private static final Logger LOG = LoggerFactory.getLogger(Connection.class);
  private static final Logger REQUEST_LOG = LoggerFactory.getLogger(Loggers.REQUESTS);

  /**
   * What all connections of a broker share.
   *
   * @param preAuthMemoryPool the pool for connections that have not yet authenticated, which is
   *     separate so that they cannot starve the others
   */
  record Shared(
      RequestServices services,
      NetworkConfig config,
      RequestMemoryPool memoryPool,
      RequestMemoryPool preAuthMemoryPool,
      EventLoopGroups eventLoops,
      ConnectionQuotas connectionQuotas,
      Clock clock) {}

  private final SocketChannel channel;
  private final ConnectionInfo connectionInfo;
  private final Shared shared;
  private final SaslServerAuthenticator authenticator;
  private final ConnectionStats connectionStats;
  private final FrameAssembler frames;
  private final ResponseWriter responseWriter;
  private final IdleConnectionReaper idleReaper;
  private final ClientQuotaThrottler throttler;
  private final EventLoopMigrator migrator;
  private final RequestSequencer<InFlightRequest> sequencer;
  private @Nullable PreAuthHandler preAuthHandler;
  private boolean isCheckingAdvertisedListener = true;
  private boolean isAdvancing;
  private boolean isClosed;

  private Connection(
      SocketChannel channel,
      ConnectionInfo connectionInfo,
      ListenerSecurity listenerSecurity,
      Shared shared) {
    this.channel = channel;
    this.connectionInfo = connectionInfo;
    this.shared = shared;
    authenticator = new SaslServerAuthenticator(listenerSecurity);
    connectionStats =
        shared
            .services()
            .requestMetrics()
            .onConnectionOpened(connectionInfo.listener(), connectionInfo.remote());
    channel.closeFuture().addListener(closed -> connectionStats.onClose());
    frames =
        new FrameAssembler(
            channel.alloc(),
            shared.preAuthMemoryPool(),
            listenerSecurity.maxPreAuthFrameBytes(),
            this,
            this::advanceAndFlush);
    responseWriter = new ResponseWriter(channel, listenerSecurity.sslFactory() != null);
    idleReaper = new IdleConnectionReaper(shared, this);
    throttler =
        new ClientQuotaThrottler(
            shared.services().quotaManager(), shared.clock(), this, this::advanceSoon);
    migrator = new EventLoopMigrator(channel, shared.eventLoops(), this::onMigrated);
    sequencer = new RequestSequencer<>(this, shared.services().produceWindow());
  }

  /** Starts to serve a channel that {@link ConnectionAcceptor} has admitted. */
  static void open(SocketChannel channel, ListenerSecurity listenerSecurity, Shared shared) {
    var connectionInfo =
        new ConnectionInfo(
            listenerSecurity.listener(), channel.localAddress(), channel.remoteAddress());
    var connection = new Connection(channel, connectionInfo, listenerSecurity, shared);
    SslFactory sslFactory = listenerSecurity.sslFactory();
    if (sslFactory != null) {
      channel
          .pipeline()
          .addLast(
              sslFactory.newServerHandler(
                  channel.alloc(),
                  connection
                      .authenticator
                      .timer()
                      .excluding(listenerSecurity.authenticationThreads())));
    }
    if (connection.authenticator.isAuthenticated()) {
      connection.liftPreAuthLimits();
    } else {
      connection.preAuthHandler = new PreAuthHandler(connection, listenerSecurity, shared);
      channel.pipeline().addLast(connection.preAuthHandler);
    }
    channel.pipeline().addLast(connection);
  }

  private void liftPreAuthLimits() {
    frames.changeLimits(shared.memoryPool(), shared.config().maxRequestBytes());
  }

  ConnectionInfo connectionInfo() {
    return connectionInfo;
  }

  boolean isOpen() {
    return channel.isOpen();
  }

  Runnable whenClosed(Runnable action) {
    ChannelFutureListener listener = closed -> action.run();
    channel.closeFuture().addListener(listener);
    return () -> channel.closeFuture().removeListener(listener);
  }

  SaslServerAuthenticator authenticator() {
    return authenticator;
  }

  @Override
  public void channelActive(ChannelHandlerContext context) {
    idleReaper.recordActivity();
  }

  @Override
  public void channelRead(ChannelHandlerContext context, Object bytes) {
    frames.add((ByteBuf) bytes);
    migrator.migrateIfDue();
    if (!migrator.isMigrating()) {
      advance();
    }
  }

  /**
   * Resumes on the new event loop. Netty does not call {@link #channelInactive} for a channel that
   * closed between two loops, so that case is handled here.
   */
  private void onMigrated() {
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
      // Netty calls this from inside a flush, which must not be re-entered.
      execute(this::advanceAndFlush);
    }
  }

  @Override
  public void channelInactive(ChannelHandlerContext context) {
    release();
  }

  private void release() {
    isClosed = true;
    idleReaper.stop();
    throttler.stop();
    authenticator.close();
    responseWriter.close();
    frames.close();
    sequencer.close();
  }

  @Override
  public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
    if (cause instanceof MalformedException) {
      closeBecause("its request cannot be served: " + cause.getMessage());
      return;
    }
    // A client that drops its connection is normal, and is not logged.
    if (isClosed || cause instanceof IOException || cause.getCause() instanceof SSLException) {
      close();
    } else {
      closeAfterFault(cause);
    }
  }

  private void closeAfterFault(Throwable cause) {
    LOG.error(
        "Closing the connection from {} after a fault in the broker",
        connectionInfo.remote(),
        cause);
    close();
  }

  /** Runs a task on the connection's event loop, or drops it if the broker has stopped. */
  @Override
  public void execute(Runnable task) {
    try {
      channel.eventLoop().execute(() -> runOnCurrentLoop(task));
    } catch (RejectedExecutionException e) {
      LOG.debug("Dropped work for {}, as the broker has stopped", connectionInfo.remote());
    }
  }

  /**
   * Runs the task, or queues it again if the connection has left this event loop since it was
   * queued.
   */
  private void runOnCurrentLoop(Runnable task) {
    if (migrator.isMigrating() || !channel.eventLoop().inEventLoop()) {
      execute(task);
      return;
    }
    try {
      task.run();
      // Without the close, the client would wait forever for its response.
    } catch (RuntimeException e) {
      closeAfterFault(e);
    }
  }

  /**
   * Has the connection look for responses to send and requests to start. Any thread may call it.
   */
  void advanceSoon() {
    // A call from inside advance() needs no task, because its loop goes on to see the change.
    if (!channel.eventLoop().inEventLoop() || !isAdvancing) {
      execute(this::advanceAndFlush);
    }
  }

  private void advanceAndFlush() {
    advance();
    flush();
  }

  private void flush() {
    idleReaper.recordActivity();
    connectionStats.onFlush();
    migrator.onFlush();
    channel.flush();
  }

  /** Does all that the sequencer allows, and then reads only if more input could be used. */
  private void advance() {
    isAdvancing = true;
    try {
      sequencer.advance();
      channel
          .config()
          .setAutoRead(
              !isClosed
                  && sequencer.canDecode()
                  && !frames.isWaitingForMemory()
                  && !throttler.isThrottled()
                  && !frames.hasInput());
    } catch (CompletionException e) {
      // A handler has failed. An IOException drops the connection without a log line, as when a
      // test control cuts it.
      if (e.getCause() instanceof IOException drop) {
        connectionStats.recordCloseReason(String.valueOf(drop.getMessage()));
      }
      channel.pipeline().fireExceptionCaught(e.getCause());
    } catch (IOException e) {
      closeBecause("its records cannot be read: " + e);
    } catch (RuntimeException | OutOfMemoryError e) {
      channel.pipeline().fireExceptionCaught(e);
    } finally {
      isAdvancing = false;
    }
  }

  @Override
  public boolean finishWriting() throws IOException {
    return !isClosed && responseWriter.writeRemainder();
  }

  @Override
  public @Nullable InFlightRequest decodeNext() {
    if (throttler.isThrottled()) {
      return null;
    }
    if (preAuthHandler != null && authenticator.isAuthenticated()) {
      channel.pipeline().remove(preAuthHandler);
      preAuthHandler = null;
      liftPreAuthLimits();
    }
    RequestFrame frame = frames.poll();
    if (frame == null) {
      return null;
    }
    try {
      long startNanos = throttler.startTiming();
      var inFlight = new InFlightRequest(this, shared.services(), decode(frame.bytes()), frame);
      throttler.stopTiming(startNanos);
      return inFlight;
    } catch (RuntimeException | OutOfMemoryError e) {
      frame.release();
      throw e;
    }
  }

  /**
   * Decodes a request. If the state of authentication forbids its API, nothing past the API key is
   * parsed, so an unauthenticated client cannot reach the other APIs' decoders.
   */
  private Request decode(ByteBuf frame) {
    DispatchTable table = shared.services().dispatchTable();
    if (authenticator.expectsRawMessage()) {
      return table.decodeRawSasl(frame);
    }
    String rejection =
        authenticator.reasonToReject(
            frame.isReadable(Short.BYTES) ? ApiKey.of(frame.getShort(frame.readerIndex())) : null);
    if (rejection != null) {
      throw new MalformedException(rejection);
    }
    return table.decode(frame);
  }

  @Override
  public boolean canStartRequest() {
    return channel.isWritable() && !throttler.isThrottled();
  }

  @Override
  public void start(InFlightRequest inFlight) {
    Request request = inFlight.request();
    if (REQUEST_LOG.isDebugEnabled()) {
      REQUEST_LOG.debug(
          "{} v{} from {} at {}",
          request.key().title(),
          request.version(),
          quote(request.clientId()),
          connectionInfo.remote());
    }
    if (isCheckingAdvertisedListener) {
      isCheckingAdvertisedListener =
          shared
              .services()
              .advertisedListenerCheck()
              .onRequest(connectionInfo, request, channel::isActive);
    }
    long startNanos = throttler.startTiming();
    inFlight.start(connectionStats);
    throttler.stopTiming(startNanos);
  }

  @Override
  public void writeResponse(InFlightRequest inFlight) throws IOException {
    Request request = inFlight.request();
    Message response = inFlight.response().join();
    inFlight.recordIn(connectionStats, response);
    if (inFlight.isExemptFromQuotas()) {
      throttler.discardUsage();
    } else {
      throttler.recordUsage(
          authenticator.principalName(),
          request,
          inFlight.sizeBytes(),
          response,
          inFlight.minThrottleTimeMs());
    }
    long startNanos = throttler.startTiming();
    int responseBytes =
        inFlight.isResponseSuppressed() ? 0 : responseWriter.write(request, response);
    throttler.stopTiming(startNanos);
    migrator.recordResponse(inFlight.sizeBytes(), responseBytes);
    String reason = inFlight.closeReason();
    if (reason != null) {
      closeBecause(reason);
    }
  }

  /**
   * Returns the sequence number of the request that holds reserved memory and has not started, or
   * -1 if there is none.
   */
  long requestHoldingMemory() {
    InFlightRequest waiting = sequencer.waiting();
    return waiting != null && waiting.holdsReservedMemory()
        ? frames.framesFinished() - 1
        : frames.frameHoldingMemory();
  }

  /** Closes the connection, and logs the reason, which is a clause that can follow "because". */
  void closeBecause(String reason) {
    if (!isClosed) {
      connectionStats.recordCloseReason(reason);
      LOG.warn("Closing the connection from {}, because {}", connectionInfo.remote(), reason);
    }
    close();
  }

  void close() {
    isClosed = true;
    connectionStats.onFlush();
    channel.flush().close();
  }
}
