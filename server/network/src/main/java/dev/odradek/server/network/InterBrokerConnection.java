package dev.odradek.server.network;

import static java.util.Objects.requireNonNull;

import dev.odradek.platform.Clock;
import dev.odradek.protocol.interbroker.InterBrokerClient;
import dev.odradek.protocol.message.ApiKey;
import dev.odradek.protocol.wire.Message;
import dev.odradek.protocol.wire.WireReader;
import dev.odradek.protocol.wire.WireWriter;
import dev.odradek.server.security.InterBrokerCredentials;
import dev.odradek.server.security.sasl.AuthenticationException;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ConnectTimeoutException;
import io.netty.channel.EventLoop;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.handler.codec.DecoderException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.ConnectException;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.Function;
import javax.net.ssl.SSLHandshakeException;
import org.jspecify.annotations.Nullable;

/**
 * One outgoing connection to another broker. Requests are queued until it has connected and
 * authenticated, and responses are matched to them by their order. If the SASL session has a
 * lifetime, the first request after half of it triggers a re-authentication (KIP-368).
 *
 * <p>Any thread may send or close. The work is handed to the connection's event loop, so a callback
 * never runs inside the caller's own call.
 */
final class InterBrokerConnection extends SimpleChannelInboundHandler<ByteBuf>
    implements InterBrokerClient.BrokerConnection {

  private record PendingRequest<R>(
      ApiKey key, Message request, Function<Message, R> reader, CompletableFuture<R> result) {
    void complete(Message response) {
      result.complete(reader.apply(response));
    }
  }

  private final EventLoop loop;
  private final SaslClientAuthenticator authenticator;
  private final Clock clock;
  private final Queue<PendingRequest<?>> unsent = new ArrayDeque<>();
  private final Queue<PendingRequest<?>> inFlight = new ArrayDeque<>();
  private final CompletableFuture<InterBrokerClient.CloseReason> ended = new CompletableFuture<>();
  private @Nullable Channel channel;
  private boolean isReady;
  private long reauthenticateAtMs = Long.MAX_VALUE;
  private Throwable failure = new IOException("the connection was closed");

  InterBrokerConnection(
      EventLoop loop, InterBrokerCredentials credentials, Executor workers, Clock clock) {
    this.loop = loop;
    this.clock = clock;
    authenticator =
        new SaslClientAuthenticator(
            credentials,
            (key, request) -> submit(key, request, response -> response, this::send),
            workers);
  }

  /** Adopts the channel that is being connected. */
  void attach(ChannelFuture connecting) {
    loop.execute(
        () -> {
          channel = connecting.channel();
          connecting.addListener(done -> onConnect(connecting));
        });
  }

  private void onConnect(ChannelFuture connecting) {
    if (ended.isDone()) {
      connecting.channel().close();
    } else if (!connecting.isSuccess()) {
      failure = connecting.cause();
      end(
          failure instanceof ConnectException && !(failure instanceof ConnectTimeoutException)
              ? InterBrokerClient.CloseReason.REFUSED
              : InterBrokerClient.CloseReason.OTHER);
    } else if (authenticator.credentials().mechanism().isEmpty()) {
      becomeReady();
    } else {
      authenticate();
    }
  }

  private void authenticate() {
    isReady = false;
    authenticator
        .authenticate()
        .whenCompleteAsync(
            (lifetimeMs, authenticationError) -> {
              if (authenticationError != null) {
                fail(authenticationError);
              } else {
                reauthenticateAtMs =
                    lifetimeMs == 0 ? Long.MAX_VALUE : clock.monotonicMs() + lifetimeMs / 2;
                becomeReady();
              }
            },
            loop);
  }

  private void becomeReady() {
    isReady = true;
    while (!unsent.isEmpty()) {
      send(unsent.remove());
    }
  }

  @Override
  public <R> CompletableFuture<R> send(ApiKey key, Message request, Function<Message, R> reader) {
    return submit(key, request, reader, this::sendWhenAuthenticated);
  }

  private <R> CompletableFuture<R> submit(
      ApiKey key,
      Message request,
      Function<Message, R> reader,
      Consumer<PendingRequest<?>> sender) {
    var pending = new PendingRequest<>(key, request, reader, new CompletableFuture<>());
    loop.execute(
        () -> {
          if (ended.isDone()) {
            pending.result().completeExceptionally(failure);
          } else {
            sender.accept(pending);
          }
        });
    return pending.result();
  }

  private void sendWhenAuthenticated(PendingRequest<?> pending) {
    if (isReady && clock.monotonicMs() >= reauthenticateAtMs) {
      authenticate();
    }
    if (isReady) {
      send(pending);
    } else {
      unsent.add(pending);
    }
  }

  private void send(PendingRequest<?> pending) {
    inFlight.add(pending);
    Channel open = requireNonNull(channel);
    ApiKey key = pending.key();
    ByteBuf frame = open.alloc().directBuffer();
    var out =
        new WireWriter(
            frame.writeInt(0).writeShort(key.id()).writeShort(key.highestVersion()).writeInt(0));
    out.string(InterBrokerClient.CLIENT_ID);
    frame.writeZero(key.isFlexible(key.highestVersion()) ? 1 : 0);
    pending.request().write(out, key.highestVersion());
    if (!out.splices().isEmpty()) {
      frame = withRecords(out, frame);
    }
    open.writeAndFlush(frame.setInt(0, frame.readableBytes() - Integer.BYTES), open.voidPromise());
  }

  /** Returns a copy of the frame with its records spliced in, and releases the frame. */
  private static ByteBuf withRecords(WireWriter out, ByteBuf frame) {
    ByteBuf whole = Unpooled.buffer();
    try {
      out.copyTo(whole);
      return whole;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } finally {
      frame.release();
    }
  }

  @Override
  protected void channelRead0(ChannelHandlerContext context, ByteBuf frame) {
    ApiKey key = inFlight.element().key();
    boolean hasTags = key.isFlexible(key.highestVersion()) && key != ApiKey.API_VERSIONS;
    inFlight
        .element()
        .complete(
            key.readResponse(
                new WireReader(frame.skipBytes(Integer.BYTES + (hasTags ? 1 : 0))),
                key.highestVersion()));
    inFlight.remove();
  }

  @Override
  public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
    fail(cause); // Fail at once, so that a later response is not matched to this request.
  }

  private void fail(Throwable cause) {
    if (!ended.isDone()) {
      failure = cause;
    }
    end(InterBrokerClient.CloseReason.OTHER);
  }

  @Override
  public void channelInactive(ChannelHandlerContext context) {
    end(InterBrokerClient.CloseReason.OTHER);
  }

  private void end(InterBrokerClient.CloseReason reason) {
    if (ended.complete(reason) && channel != null) {
      channel.close();
    }
    for (Queue<PendingRequest<?>> queue : List.of(inFlight, unsent)) {
      while (!queue.isEmpty()) {
        queue.remove().result().completeExceptionally(failure);
      }
    }
  }

  /**
   * Returns why the SASL authentication or the TLS handshake failed, or null if the connection
   * ended for another reason. Call it on the event loop, after the connection has ended.
   */
  @Nullable String authenticationFailure() {
    Throwable cause =
        failure instanceof CompletionException || failure instanceof DecoderException
            ? failure.getCause()
            : failure;
    return cause instanceof AuthenticationException || cause instanceof SSLHandshakeException
        ? cause.getMessage()
        : null;
  }

  @Override
  public CompletableFuture<InterBrokerClient.CloseReason> whenClosed() {
    return ended;
  }

  @Override
  public void close() {
    if (!ended.isDone()) {
      loop.execute(() -> end(InterBrokerClient.CloseReason.OTHER));
    }
  }
}
