package dev.odradek.server.http;

import dev.odradek.platform.Clock;
import dev.odradek.platform.Threads;
import dev.odradek.server.security.tls.Tls;
import dev.odradek.server.settings.HttpSettings;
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
 * Sets connections up, and keeps their number bounded. Each has one request at a time, so that
 * bounds threads and memory too.
 */
final class Foyer {
  static final int MAX_BODY_BYTES = 2 << 20;
  static final int MAX_REQUESTS = 64;

  /** Those beyond the requests are always idle or about to be, so a health check finds a place. */
  private static final int MAX_CONNECTIONS = MAX_REQUESTS + 16;

  private static final int MAX_LINE_BYTES = 32 << 10;
  private static final int MAX_HEADERS_BYTES = 64 << 10;

  private final ExecutorService threads = Threads.elastic("http");
  private final Set<Conversation> open = new LinkedHashSet<>();
  private final Semaphore requestPlaces = new Semaphore(MAX_REQUESTS);
  private final Venue venue;
  private final String listener;
  private final Reception reception;

  Foyer(HttpSettings settings, Venue venue, Clock clock) {
    this.venue = venue;
    listener = settings.listener();
    reception = new Reception(venue, new Bouncer(settings, venue, clock));
  }

  void admit(SocketChannel channel) {
    // Idlers must not keep a health check out.
    if (open.size() >= MAX_CONNECTIONS && !closeOldestIdle()) {
      channel.close();
      return;
    }
    Tls tls = venue.door(listener).tls();
    if (tls != null) {
      channel
          .pipeline()
          .addLast(
              new OptionalSslHandler(tls.serverContext()) {
                @Override
                protected SslHandler newSslHandler(ChannelHandlerContext context, SslContext ssl) {
                  SslHandler handler = super.newSslHandler(context, ssl);
                  handler.setHandshakeTimeoutMillis(
                      0); // The conversation has a deadline, and a longer one.
                  return handler;
                }
              });
    }
    var conversation = new Conversation(channel, reception, threads, requestPlaces, open::remove);
    open.add(conversation);
    channel
        .pipeline()
        .addLast(
            new HttpServerCodec(
                new HttpDecoderConfig()
                    .setMaxInitialLineLength(MAX_LINE_BYTES)
                    .setMaxHeaderSize(MAX_HEADERS_BYTES)),
            new BoundedBody(),
            new FlowControlHandler(),
            conversation);
  }

  private boolean closeOldestIdle() {
    Optional<Conversation> oldest = open.stream().filter(Conversation::isIdle).findFirst();
    oldest.ifPresent(Conversation::close);
    return oldest.isPresent();
  }

  void close() {
    threads.shutdownNow();
    Threads.finish(threads);
  }
}
