package dev.odradek.server.http;

import static java.util.Objects.requireNonNullElse;

import dev.odradek.metadata.cluster.Endpoint;
import dev.odradek.platform.Clock;
import dev.odradek.platform.StartupException;
import dev.odradek.server.config.HttpConfig;
import dev.odradek.server.network.JoinableEventLoopGroup;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.socket.SocketChannel;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import java.net.InetSocketAddress;
import java.net.URI;
import org.jspecify.annotations.Nullable;

/**
 * The HTTP server socket. It serves {@code /health} as soon as it is constructed, before the broker
 * is ready, so that a slow start can be told from a dead broker.
 */
public final class HttpListener implements AutoCloseable {
  private static final int MAX_PORT_ATTEMPTS = 100;

  private final HttpConfig config;
  private final HttpBackend backend;
  private final JoinableEventLoopGroup loop = new JoinableEventLoopGroup("http", 1);
  private final Channel serverChannel;
  private @Nullable HttpChannelInitializer initializer;

  /**
   * Starts the cluster and the listener, or throws {@link StartupException} with nothing left open.
   */
  public HttpListener(HttpConfig config, HttpBackend backend, Clock clock) {
    this.config = config;
    this.backend = backend;
    serverChannel =
        bind(
            new ServerBootstrap()
                .group(loop)
                .channel(NioServerSocketChannel.class)
                .childOption(ChannelOption.TCP_NODELAY, true)
                .childHandler(
                    new ChannelInitializer<SocketChannel>() {
                      @Override
                      protected void initChannel(SocketChannel channel) {
                        initializer =
                            initializer == null
                                ? new HttpChannelInitializer(config, backend, clock)
                                : initializer;
                        initializer.initialize(channel);
                      }
                    }));
  }

  private Channel bind(ServerBootstrap bootstrap) {
    Endpoint address = config.address();
    String host = address.host().isEmpty() ? "0.0.0.0" : address.host();
    for (int port = address.port(); ; port++) {
      ChannelFuture bound =
          bootstrap.bind(new InetSocketAddress(host, port)).awaitUninterruptibly();
      if (bound.isSuccess()) {
        return bound.channel();
      }
      if (!config.takesNextFreePort() || port == 0) {
        loop.shutdownAndJoin();
        throw new StartupException(
            "Cannot listen on %s: %s. Stop the program that has the port, or choose another address in http.listener."
                .formatted(
                    address.address(),
                    requireNonNullElse(bound.cause().getMessage(), "the host is unknown")));
      }
      port = port < Math.min(address.port() + MAX_PORT_ATTEMPTS, 0xffff) ? port : -1;
    }
  }

  public URI uri() {
    Endpoint address =
        config.address().withPort(((InetSocketAddress) serverChannel.localAddress()).getPort());
    String scheme =
        backend.listenerSecurity(config.listener()).sslFactory() == null ? "http" : "https";
    return URI.create(
        scheme
            + "://"
            + (address.isWildcard() ? "localhost:" + address.port() : address.address())
            + "/");
  }

  /**
   * Closes the socket and interrupts the requests that are still being served. Call it after the
   * brokers have stopped.
   */
  @Override
  public void close() {
    serverChannel.close().awaitUninterruptibly();
    loop.shutdownAndJoin();
    if (initializer != null) {
      initializer.close();
    }
  }
}
