package dev.odradek.server.http;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.netty.buffer.ByteBufUtil;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.channel.socket.SocketChannel;
import io.netty.handler.codec.http.FullHttpRequest;
import io.netty.handler.codec.http.FullHttpResponse;
import io.netty.handler.codec.http.HttpResponse;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.handler.codec.http.HttpVersion;
import io.netty.handler.ssl.SslHandler;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.Semaphore;
import java.util.function.Consumer;

/**
 * Serves the requests of one HTTP connection, one at a time. The next request is read only when the
 * previous response has been written, which bounds the memory that a connection can hold.
 */
final class HttpConnectionHandler extends SimpleChannelInboundHandler<FullHttpRequest> {
  /** How long a client may take to send a whole request, or to read a whole response. */
  private static final long IO_TIMEOUT_SECONDS = 30;

  private final SocketChannel channel;
  private final HttpRouter router;
  private final Executor executor;
  private final Semaphore requestPermits;
  private final Consumer<HttpConnectionHandler> onClose;
  private ScheduledFuture<?> deadline;
  private boolean isServing;

  HttpConnectionHandler(
      SocketChannel channel,
      HttpRouter router,
      Executor executor,
      Semaphore requestPermits,
      Consumer<HttpConnectionHandler> onClose) {
    this.channel = channel;
    this.router = router;
    this.executor = executor;
    this.requestPermits = requestPermits;
    this.onClose = onClose;
    deadline = channel.eventLoop().schedule(this::close, IO_TIMEOUT_SECONDS, SECONDS);
  }

  boolean isIdle() {
    return !isServing;
  }

  @Override
  protected void channelRead0(ChannelHandlerContext context, FullHttpRequest request) {
    channel.config().setAutoRead(false);
    if (request.decoderResult().isFailure()) {
      send(
          WebResponse.error(
              400,
              "INVALID_REQUEST",
              "That is not HTTP, or its URL or its headers are too long. Kafka clients need another port."),
          false);
      return;
    }
    SslHandler tls = channel.pipeline().get(SslHandler.class);
    var webRequest =
        new WebRequest(
            request.method().name(),
            request.uri(),
            request.headers(),
            ByteBufUtil.getBytes(request.content()),
            channel.remoteAddress().getAddress(),
            tls == null ? null : tls.engine().getSession());
    boolean keepAlive = HttpUtil.isKeepAlive(request);
    boolean readsChunks = !request.protocolVersion().equals(HttpVersion.HTTP_1_0);
    int permits = webRequest.isHealthCheck() ? 0 : 1;
    if (!requestPermits.tryAcquire(permits)) {
      send(WebResponse.busy("requests are being served"), false);
      return;
    }
    deadline.cancel(false);
    isServing = true;
    CompletableFuture.supplyAsync(() -> router.handle(webRequest), executor)
        .whenCompleteAsync(
            (webResponse, failure) -> {
              BodyParts rest = failure == null ? webResponse.rest() : null;
              if (rest != null) {
                stream(
                    webResponse,
                    webRequest.method().equals("HEAD") ? () -> null : rest,
                    readsChunks,
                    keepAlive && readsChunks);
                return;
              }
              requestPermits.release(permits);
              send(failure == null ? webResponse : HttpRouter.internalError(failure), keepAlive);
            },
            channel.eventLoop());
  }

  /**
   * Sends a body in parts. Its request counts as being served, and keeps its permit, until the end.
   */
  private void stream(
      WebResponse webResponse, BodyParts rest, boolean isChunked, boolean keepAlive) {
    HttpResponse head = webResponse.toNettyHead();
    HttpUtil.setTransferEncodingChunked(head, isChunked);
    HttpUtil.setKeepAlive(head, keepAlive);
    channel.write(head);
    new BodyStreamer(channel, executor, rest, IO_TIMEOUT_SECONDS)
        .write(
            webResponse.body(),
            isWhole -> {
              requestPermits.release();
              isServing = false;
              deadline = channel.eventLoop().schedule(this::close, IO_TIMEOUT_SECONDS, SECONDS);
              readNextOrClose(keepAlive && isWhole && channel.isActive());
            });
  }

  private void send(WebResponse webResponse, boolean keepAlive) {
    isServing = false;
    if (!channel.isActive()) {
      close();
      return;
    }
    deadline.cancel(false);
    deadline = channel.eventLoop().schedule(this::close, IO_TIMEOUT_SECONDS, SECONDS);
    FullHttpResponse response = webResponse.toNettyResponse();
    HttpUtil.setKeepAlive(response, keepAlive);
    channel
        .writeAndFlush(response)
        .addListener(written -> readNextOrClose(keepAlive && written.isSuccess()));
  }

  private void readNextOrClose(boolean staysOpen) {
    if (staysOpen) {
      channel.config().setAutoRead(true);
    } else {
      close();
    }
  }

  /**
   * Closes the connection. While its request is still being served, it keeps counting towards the
   * connection limit. A client could otherwise occupy more threads by disconnecting and connecting
   * again.
   */
  void close() {
    deadline.cancel(false);
    channel.close();
    if (!isServing) {
      onClose.accept(this);
    }
  }

  @Override
  public void channelInactive(ChannelHandlerContext context) {
    close();
  }

  @Override
  public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
    close(); // Resets and failed handshakes are normal with browsers, and are not logged.
  }
}
