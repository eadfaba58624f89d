package dev.odradek.server.network;

import static java.util.Objects.requireNonNull;

import dev.odradek.platform.Clock;
import dev.odradek.protocol.message.ApiKey;
import dev.odradek.protocol.peer.Peers;
import dev.odradek.protocol.wire.Message;
import dev.odradek.protocol.wire.WireReader;
import dev.odradek.protocol.wire.WireWriter;
import dev.odradek.server.security.Passport;
import dev.odradek.server.security.sasl.LoginRefused;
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
 * One connection to another broker. Its methods hand their work to its event loop, and never call
 * back at once.
 */
final class PeerLink extends SimpleChannelInboundHandler<ByteBuf> implements Peers.Link {

  private record Call<R>(
      ApiKey key, Message request, Function<Message, R> reader, CompletableFuture<R> result) {
    void answer(Message response) {
      result.complete(reader.apply(response));
    }
  }

  private final EventLoop loop;
  private final PeerLogin login;
  private final Clock clock;
  private final Queue<Call<?>> unsent = new ArrayDeque<>();
  private final Queue<Call<?>> unanswered = new ArrayDeque<>();
  private final CompletableFuture<Peers.Ending> ended = new CompletableFuture<>();
  private @Nullable Channel channel;
  private boolean isReady;
  private long loginDueMs = Long.MAX_VALUE;
  private Throwable failure = new IOException("the connection was closed");

  PeerLink(EventLoop loop, Passport passport, Executor workers, Clock clock) {
    this.loop = loop;
    this.clock = clock;
    login =
        new PeerLogin(
            passport,
            (key, request) -> submit(key, request, answer -> answer, this::send),
            workers);
  }

  void await(ChannelFuture connecting) {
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
              ? Peers.Ending.REFUSED
              : Peers.Ending.OTHERWISE);
    } else if (login.passport().mechanism().isEmpty()) {
      becomeReady();
    } else {
      logIn();
    }
  }

  private void logIn() {
    isReady = false;
    login
        .run()
        .whenCompleteAsync(
            (lifetimeMs, refusal) -> {
              if (refusal != null) {
                fail(refusal);
              } else {
                loginDueMs =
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
  public <R> CompletableFuture<R> call(ApiKey key, Message request, Function<Message, R> reader) {
    return submit(key, request, reader, this::sendOnceIn);
  }

  private <R> CompletableFuture<R> submit(
      ApiKey key, Message request, Function<Message, R> reader, Consumer<Call<?>> sender) {
    var call = new Call<>(key, request, reader, new CompletableFuture<>());
    loop.execute(
        () -> {
          if (ended.isDone()) {
            call.result().completeExceptionally(failure);
          } else {
            sender.accept(call);
          }
        });
    return call.result();
  }

  private void sendOnceIn(Call<?> call) {
    if (isReady && clock.monotonicMs() >= loginDueMs) {
      logIn();
    }
    if (isReady) {
      send(call);
    } else {
      unsent.add(call);
    }
  }

  private void send(Call<?> call) {
    unanswered.add(call);
    Channel open = requireNonNull(channel);
    ApiKey key = call.key();
    ByteBuf frame = open.alloc().directBuffer();
    var out =
        new WireWriter(
            frame.writeInt(0).writeShort(key.id()).writeShort(key.highestVersion()).writeInt(0));
    out.string(Peers.CLIENT_ID);
    frame.writeZero(key.isFlexible(key.highestVersion()) ? 1 : 0);
    call.request().write(out, key.highestVersion());
    if (!out.splices().isEmpty()) {
      frame = withRecords(out, frame);
    }
    open.writeAndFlush(frame.setInt(0, frame.readableBytes() - Integer.BYTES), open.voidPromise());
  }

  /** Takes the frame that {@code out} has written. */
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
    ApiKey key = unanswered.element().key();
    boolean hasTags = key.isFlexible(key.highestVersion()) && key != ApiKey.API_VERSIONS;
    unanswered
        .element()
        .answer(
            key.readResponse(
                new WireReader(frame.skipBytes(Integer.BYTES + (hasTags ? 1 : 0))),
                key.highestVersion()));
    unanswered.remove();
  }

  @Override
  public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
    fail(cause); // At once, so that no later response is taken for this one.
  }

  private void fail(Throwable cause) {
    if (!ended.isDone()) {
      failure = cause;
    }
    end(Peers.Ending.OTHERWISE);
  }

  @Override
  public void channelInactive(ChannelHandlerContext context) {
    end(Peers.Ending.OTHERWISE);
  }

  private void end(Peers.Ending ending) {
    if (ended.complete(ending) && channel != null) {
      channel.close();
    }
    for (Queue<Call<?>> calls : List.of(unanswered, unsent)) {
      while (!calls.isEmpty()) {
        calls.remove().result().completeExceptionally(failure);
      }
    }
  }

  /** Call it on the loop, once the link has ended. Null unless it was kept out. */
  @Nullable String refusal() {
    Throwable cause =
        failure instanceof CompletionException || failure instanceof DecoderException
            ? failure.getCause()
            : failure;
    return cause instanceof LoginRefused || cause instanceof SSLHandshakeException
        ? cause.getMessage()
        : null;
  }

  @Override
  public CompletableFuture<Peers.Ending> whenEnded() {
    return ended;
  }

  @Override
  public void close() {
    if (!ended.isDone()) {
      loop.execute(() -> end(Peers.Ending.OTHERWISE));
    }
  }
}
