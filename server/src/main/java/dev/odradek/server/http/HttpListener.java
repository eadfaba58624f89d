package dev.odradek.server.http;

import static java.util.Objects.requireNonNullElse;

import dev.odradek.metadata.cluster.Endpoint;
import dev.odradek.platform.Clock;
import dev.odradek.platform.StartupException;
import dev.odradek.server.network.Loops;
import dev.odradek.server.settings.HttpSettings;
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
 * The listening socket. It answers from the moment that it is made, so that a slow start can be
 * told from a dead broker.
 */
public final class HttpListener implements AutoCloseable {
  private static final int MAX_PORTS_TRIED = 100;

  private final HttpSettings settings;
  private final Venue venue;
  private final Loops loop = new Loops("http", 1);
  private final Channel socket;
  private @Nullable Foyer foyer;

  /** Throws {@link StartupException} with nothing left open. */
  public HttpListener(HttpSettings settings, Venue venue, Clock clock) {
    this.settings = settings;
    this.venue = venue;
    socket =
        bind(
            new ServerBootstrap()
                .group(loop)
                .channel(NioServerSocketChannel.class)
                .childOption(ChannelOption.TCP_NODELAY, true)
                .childHandler(
                    new ChannelInitializer<SocketChannel>() {
                      @Override
                      protected void initChannel(SocketChannel channel) {
                        foyer = foyer == null ? new Foyer(settings, venue, clock) : foyer;
                        foyer.admit(channel);
                      }
                    }));
  }

  private Channel bind(ServerBootstrap bootstrap) {
    Endpoint address = settings.address();
    String host = address.host().isEmpty() ? "0.0.0.0" : address.host();
    for (int port = address.port(); ; port++) {
      ChannelFuture bound =
          bootstrap.bind(new InetSocketAddress(host, port)).awaitUninterruptibly();
      if (bound.isSuccess()) {
        return bound.channel();
      }
      if (!settings.takesNextFreePort() || port == 0) {
        loop.finish();
        throw new StartupException(
            "Cannot listen on %s: %s. Stop the program that has the port, or choose another address in http.listener."
                .formatted(
                    address.address(),
                    requireNonNullElse(bound.cause().getMessage(), "the host is unknown")));
      }
      port = port < Math.min(address.port() + MAX_PORTS_TRIED, 0xffff) ? port : -1;
    }
  }

  public URI link() {
    Endpoint address = settings.address().at(((InetSocketAddress) socket.localAddress()).getPort());
    String scheme = venue.door(settings.listener()).tls() == null ? "http" : "https";
    return URI.create(
        scheme
            + "://"
            + (address.isWildcard() ? "localhost:" + address.port() : address.address())
            + "/");
  }

  /**
   * Call it once the brokers have stopped, as it interrupts the requests that still wait for them.
   */
  @Override
  public void close() {
    socket.close().awaitUninterruptibly();
    loop.finish();
    if (foyer != null) {
      foyer.close();
    }
  }
}
