package dev.odradek.server.http;

import dev.odradek.platform.Clock;
import dev.odradek.platform.Threads;
import dev.odradek.server.config.HttpConfig;
import dev.odradek.server.security.tls.SslFactory;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.socket.SocketChannel;
import io.netty.handler.codec.http.HttpDecoderConfig;
import io.netty.handler.codec.http.HttpServerCodec;
import io.netty.handler.flow.FlowControlHandler;
import io.netty.handler.ssl.OptionalSslHandler;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslHandler;
import java.util.LinkedHashSet;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Semaphore;

/**
 * Builds the Netty pipeline of each HTTP connection, and limits the number of connections. A
 * connection has one request at a time, so the limit also bounds threads and memory.
 */
final class HttpChannelInitializer {
  static final int MAX_BODY_BYTES = 2 << 20;
  static final int MAX_REQUESTS = 64;

  /**
   * More connections are allowed than concurrent requests. The extra ones are always idle or about
   * to be, so one of them can be closed to admit a health check.
   */
  private static final int MAX_CONNECTIONS = MAX_REQUESTS + 16;

  private static final int MAX_LINE_BYTES = 32 << 10;
  private static final int MAX_HEADERS_BYTES = 64 << 10;

  private final ExecutorService executor = Threads.elastic("http");
  private final Set<HttpConnectionHandler> connections = new LinkedHashSet<>();
  private final Semaphore requestPermits = new Semaphore(MAX_REQUESTS);
  private final HttpBackend backend;
  private final String listener;
  private final HttpRouter router;

  HttpChannelInitializer(HttpConfig config, HttpBackend backend, Clock clock) {
    this.backend = backend;
    listener = config.listener();
    router = new HttpRouter(backend, new HttpAuthFilter(config, backend, clock));
  }

  void initialize(SocketChannel channel) {
    // Idle connections must not keep a health check out, so the oldest makes way.
    if (connections.size() >= MAX_CONNECTIONS && !closeOldestIdle()) {
      channel.close();
      return;
    }
    SslFactory sslFactory = backend.listenerSecurity(listener).sslFactory();
    if (sslFactory != null) {
      channel
          .pipeline()
          .addLast(
              new OptionalSslHandler(sslFactory.serverContext()) {
                @Override
                protected SslHandler newSslHandler(ChannelHandlerContext context, SslContext ssl) {
                  SslHandler handler = super.newSslHandler(context, ssl);
                  // HttpConnectionHandler has its own, longer deadline.
                  handler.setHandshakeTimeoutMillis(0);
                  return handler;
                }
              });
    }
    var connection =
        new HttpConnectionHandler(channel, router, executor, requestPermits, connections::remove);
    connections.add(connection);
    channel
        .pipeline()
        .addLast(
            new HttpServerCodec(
                new HttpDecoderConfig()
                    .setMaxInitialLineLength(MAX_LINE_BYTES)
                    .setMaxHeaderSize(MAX_HEADERS_BYTES)),
            new BoundedBodyAggregator(),
            new FlowControlHandler(),
            connection);
  }

  private boolean closeOldestIdle() {
    Optional<HttpConnectionHandler> oldest =
        connections.stream().filter(HttpConnectionHandler::isIdle).findFirst();
    oldest.ifPresent(HttpConnectionHandler::close);
    return oldest.isPresent();
  }

  void close() {
    executor.shutdownNow();
    Threads.shutdownAndAwait(executor);
  }
}
