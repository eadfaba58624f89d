package dev.odradek.server.network;

import static java.util.Objects.requireNonNull;

import dev.odradek.protocol.message.ApiKey;
import dev.odradek.protocol.peer.Peers;
import dev.odradek.protocol.wire.Message;
import dev.odradek.protocol.wire.WireReader;
import dev.odradek.protocol.wire.WireWriter;
import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ConnectTimeoutException;
import io.netty.channel.EventLoop;
import io.netty.channel.SimpleChannelInboundHandler;
import java.io.IOException;
import java.net.ConnectException;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One connection to another broker. Its methods hand their work to its event loop, and never call
 * back at once.
 */
final class PeerLink extends SimpleChannelInboundHandler<ByteBuf> implements Peers.Link {
  private static final String CLIENT_ID = "odradek-broker";

  private record Call<R>(
      ApiKey key, Message request, Function<Message, R> reader, CompletableFuture<R> result) {
    void answer(Message response) {
      result.complete(reader.apply(response));
    }
  }

  private final EventLoop loop;
  private final Queue<Call<?>> unanswered = new ArrayDeque<>();
  private final CompletableFuture<Peers.Ending> ended = new CompletableFuture<>();
  private @Nullable Channel channel;
  private boolean isConnected;
  private Throwable failure = new IOException("the connection was closed");

  PeerLink(EventLoop loop) {
    this.loop = loop;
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
    } else if (connecting.isSuccess()) {
      isConnected = true;
      List.copyOf(unanswered).forEach(this::send);
    } else {
      failure = connecting.cause();
      end(
          failure instanceof ConnectException && !(failure instanceof ConnectTimeoutException)
              ? Peers.Ending.REFUSED
              : Peers.Ending.OTHERWISE);
    }
  }

  @Override
  public <R> CompletableFuture<R> call(ApiKey key, Message request, Function<Message, R> reader) {
    var call = new Call<>(key, request, reader, new CompletableFuture<>());
    loop.execute(
        () -> {
          if (ended.isDone()) {
            call.result().completeExceptionally(failure);
            return;
          }
          unanswered.add(call);
          if (isConnected) {
            send(call);
          }
        });
    return call.result();
  }

  private void send(Call<?> call) {
    Channel open = requireNonNull(channel);
    ApiKey key = call.key();
    ByteBuf frame = open.alloc().directBuffer();
    var out =
        new WireWriter(
            frame.writeInt(0).writeShort(key.id()).writeShort(key.highestVersion()).writeInt(0));
    out.string(CLIENT_ID);
    frame.writeZero(key.isFlexible(key.highestVersion()) ? 1 : 0);
    call.request().write(out, key.highestVersion());
    open.writeAndFlush(frame.setInt(0, frame.readableBytes() - Integer.BYTES), open.voidPromise());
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
    failure = cause;
    end(Peers.Ending.OTHERWISE); // At once, so that no later response is taken for this one.
  }

  @Override
  public void channelInactive(ChannelHandlerContext context) {
    end(Peers.Ending.OTHERWISE);
  }

  private void end(Peers.Ending ending) {
    if (ended.complete(ending) && channel != null) {
      channel.close();
    }
    while (!unanswered.isEmpty()) {
      unanswered.remove().result().completeExceptionally(failure);
    }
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
