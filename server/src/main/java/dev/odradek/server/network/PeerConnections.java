package dev.odradek.server.network;

import dev.odradek.platform.Clock;
import dev.odradek.platform.Seldom;
import dev.odradek.platform.Threads;
import dev.odradek.protocol.peer.Peers;
import dev.odradek.protocol.peer.Peers.Link;
import dev.odradek.server.security.Passport;
import dev.odradek.server.security.tls.Tls;
import io.netty.bootstrap.Bootstrap;
import io.netty.channel.AdaptiveRecvByteBufAllocator;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoop;
import io.netty.channel.socket.SocketChannel;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.netty.handler.codec.LengthFieldBasedFrameDecoder;
import java.net.InetSocketAddress;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A broker's connections to the others. They have event loops of their own, from the first use on.
 */
public final class PeerConnections implements Peers, AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(PeerConnections.class);
  private static final int CONNECT_TIMEOUT_MS = 5000;

  private final int threads;
  private final Supplier<Passport> passport;
  private final Clock clock;
  private final Seldom complaints;

  /** A name server or a login that is slow must not hold up the connections that are open. */
  private final ExecutorService lookups = Threads.elastic("lookup");

  private @Nullable Loops loops;

  public PeerConnections(int threads, Supplier<Passport> passport, Clock clock) {
    this.threads = threads;
    this.passport = passport;
    this.clock = clock;
    complaints = new Seldom(clock);
  }

  @Override
  public synchronized Link connect(String host, int port) {
    if (loops == null) {
      loops = new Loops("peers", threads);
    }
    EventLoop loop = loops.next();
    Tls tls = passport.get().tls();
    var link = new PeerLink(loop, passport.get(), lookups, clock);
    link.whenEnded()
        .thenRun(
            () -> {
              if (link.refusal() != null && complaints.isDue()) {
                LOG.error(
                    "Cannot get in at the broker on {}:{}, as {}. Check the settings of the listener between brokers.",
                    host,
                    port,
                    link.refusal());
              }
            });
    Bootstrap bootstrap =
        new Bootstrap()
            .disableResolver()
            .group(loop)
            .channel(NioSocketChannel.class)
            .option(ChannelOption.TCP_NODELAY, true)
            .option(ChannelOption.SO_KEEPALIVE, true)
            .option(ChannelOption.CONNECT_TIMEOUT_MILLIS, CONNECT_TIMEOUT_MS)
            .option(
                ChannelOption.RECVBUF_ALLOCATOR,
                new AdaptiveRecvByteBufAllocator(256, 16 << 10, 1 << 20))
            .handler(
                new ChannelInitializer<SocketChannel>() {
                  @Override
                  protected void initChannel(SocketChannel channel) {
                    if (tls != null) {
                      channel.pipeline().addLast(tls.connect(channel.alloc(), host, port));
                    }
                    channel
                        .pipeline()
                        .addLast(
                            new LengthFieldBasedFrameDecoder(
                                Integer.MAX_VALUE, 0, Integer.BYTES, 0, Integer.BYTES),
                            link);
                  }
                });
    CompletableFuture.supplyAsync(() -> new InetSocketAddress(host, port), lookups)
        .thenAccept(address -> link.await(bootstrap.connect(address)));
    return link;
  }

  /** When it returns, no response is being stored. */
  @Override
  public void close() {
    Threads.finish(lookups);
    Loops started;
    synchronized (this) {
      started = loops;
    }
    if (started != null) {
      started.finish();
    }
  }
}
