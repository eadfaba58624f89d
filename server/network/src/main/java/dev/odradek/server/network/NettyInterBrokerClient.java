package dev.odradek.server.network;

import dev.odradek.platform.Clock;
import dev.odradek.platform.LogRateLimiter;
import dev.odradek.platform.Threads;
import dev.odradek.protocol.interbroker.InterBrokerClient;
import dev.odradek.protocol.interbroker.InterBrokerClient.BrokerConnection;
import dev.odradek.server.security.InterBrokerCredentials;
import dev.odradek.server.security.tls.SslFactory;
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
 * Opens a broker's connections to other brokers. They run on event loops of their own, which are
 * created at the first connection.
 */
public final class NettyInterBrokerClient implements InterBrokerClient, AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(NettyInterBrokerClient.class);
  private static final int CONNECT_TIMEOUT_MS = 5000;

  private final int threads;
  private final Supplier<InterBrokerCredentials> credentials;
  private final Clock clock;
  private final LogRateLimiter errorLogLimiter;

  /**
   * Runs DNS lookups and the client's side of SASL, which may block and must not stall an event
   * loop.
   */
  private final ExecutorService blockingThreads = Threads.elastic("lookup");

  private @Nullable JoinableEventLoopGroup loops;

  public NettyInterBrokerClient(
      int threads, Supplier<InterBrokerCredentials> credentials, Clock clock) {
    this.threads = threads;
    this.credentials = credentials;
    this.clock = clock;
    errorLogLimiter = new LogRateLimiter(clock);
  }

  @Override
  public synchronized BrokerConnection connect(String host, int port) {
    if (loops == null) {
      loops = new JoinableEventLoopGroup("inter-broker", threads);
    }
    EventLoop loop = loops.next();
    SslFactory sslFactory = credentials.get().sslFactory();
    var connection = new InterBrokerConnection(loop, credentials.get(), blockingThreads, clock);
    connection
        .whenClosed()
        .thenRun(
            () -> {
              if (connection.authenticationFailure() != null && errorLogLimiter.tryAcquire()) {
                LOG.error(
                    "Cannot get in at the broker on {}:{}, as {}. Check the configs of the listener between brokers.",
                    host,
                    port,
                    connection.authenticationFailure());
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
                    if (sslFactory != null) {
                      channel
                          .pipeline()
                          .addLast(sslFactory.newClientHandler(channel.alloc(), host, port));
                    }
                    channel
                        .pipeline()
                        .addLast(
                            new LengthFieldBasedFrameDecoder(
                                Integer.MAX_VALUE, 0, Integer.BYTES, 0, Integer.BYTES),
                            connection);
                  }
                });
    CompletableFuture.supplyAsync(() -> new InetSocketAddress(host, port), blockingThreads)
        .thenAccept(address -> connection.attach(bootstrap.connect(address)));
    return connection;
  }

  /**
   * Closes all connections. When it returns, no response is being processed, so no follower is
   * appending.
   */
  @Override
  public void close() {
    Threads.shutdownAndAwait(blockingThreads);
    JoinableEventLoopGroup started;
    synchronized (this) {
      started = loops;
    }
    if (started != null) {
      started.shutdownAndJoin();
    }
  }
}
