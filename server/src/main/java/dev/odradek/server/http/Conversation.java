package dev.odradek.server.http;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.netty.buffer.ByteBufUtil;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.channel.socket.SocketChannel;
import io.netty.handler.codec.http.FullHttpRequest;
import io.netty.handler.codec.http.FullHttpResponse;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.handler.ssl.SslHandler;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.Semaphore;
import java.util.function.Consumer;

/** One connection. Its next request is read only when the last answer has been written. */
final class Conversation extends SimpleChannelInboundHandler<FullHttpRequest> {
  /** For a whole request to arrive, and for a whole answer to be taken. */
  private static final long PATIENCE_SECONDS = 30;

  private final SocketChannel channel;
  private final Reception reception;
  private final Executor threads;
  private final Semaphore requestPlaces;
  private final Consumer<Conversation> onEnd;
  private ScheduledFuture<?> deadline;
  private boolean isWorking;

  Conversation(
      SocketChannel channel,
      Reception reception,
      Executor threads,
      Semaphore requestPlaces,
      Consumer<Conversation> onEnd) {
    this.channel = channel;
    this.reception = reception;
    this.threads = threads;
    this.requestPlaces = requestPlaces;
    this.onEnd = onEnd;
    deadline = channel.eventLoop().schedule(this::close, PATIENCE_SECONDS, SECONDS);
  }

  boolean isIdle() {
    return !isWorking;
  }

  @Override
  protected void channelRead0(ChannelHandlerContext context, FullHttpRequest request) {
    channel.config().setAutoRead(false);
    if (request.decoderResult().isFailure()) {
      send(
          Answer.failure(
              400,
              "INVALID_REQUEST",
              "That is not HTTP, or its URL or its headers are too long. Kafka clients need another port."),
          false);
      return;
    }
    SslHandler tls = channel.pipeline().get(SslHandler.class);
    var asking =
        new Asking(
            request.method().name(),
            request.uri(),
            request.headers(),
            ByteBufUtil.getBytes(request.content()),
            channel.remoteAddress().getAddress(),
            tls == null ? null : tls.engine().getSession());
    boolean goesOn = HttpUtil.isKeepAlive(request);
    int places = asking.isForHealth() ? 0 : 1;
    if (!requestPlaces.tryAcquire(places)) {
      send(Answer.busy("requests are being served"), false);
      return;
    }
    deadline.cancel(false);
    isWorking = true;
    CompletableFuture.supplyAsync(() -> reception.answer(asking), threads)
        .whenCompleteAsync(
            (answer, failure) -> {
              requestPlaces.release(places);
              send(failure == null ? answer : Reception.fault(failure), goesOn);
            },
            channel.eventLoop());
  }

  private void send(Answer answer, boolean goesOn) {
    isWorking = false;
    if (!channel.isActive()) {
      close();
      return;
    }
    deadline.cancel(false);
    deadline = channel.eventLoop().schedule(this::close, PATIENCE_SECONDS, SECONDS);
    FullHttpResponse response = answer.toResponse();
    HttpUtil.setKeepAlive(response, goesOn);
    channel
        .writeAndFlush(response)
        .addListener(
            written -> {
              if (goesOn && written.isSuccess()) {
                channel.config().setAutoRead(true);
              } else {
                close();
              }
            });
  }

  /**
   * One that is being worked for keeps its place, so that hanging up frees no thread for another.
   */
  void close() {
    deadline.cancel(false);
    channel.close();
    if (!isWorking) {
      onEnd.accept(this);
    }
  }

  @Override
  public void channelInactive(ChannelHandlerContext context) {
    close();
  }

  @Override
  public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
    close(); // Resets and failed handshakes are what browsers do.
  }
}
