package dev.odradek.server.network;

import static dev.odradek.platform.UserText.quote;
import static java.util.Objects.requireNonNull;

import dev.odradek.platform.Clock;
import dev.odradek.server.security.Door;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.handler.ssl.NotSslRecordException;
import io.netty.handler.ssl.SslHandler;
import io.netty.handler.ssl.SslHandshakeCompletionEvent;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLPeerUnverifiedException;
import javax.net.ssl.SSLSession;
import org.jspecify.annotations.Nullable;

/**
 * Where a connection to a secured listener is until its client is in: with small frames, memory of
 * their own, and a deadline.
 */
final class Vestibule extends ChannelInboundHandlerAdapter {
  private final Connection connection;
  private final Door door;
  private final Connection.Shared shared;
  private Clock.@Nullable Timer deadline;
  private boolean isRemoved;

  Vestibule(Connection connection, Door door, Connection.Shared shared) {
    this.connection = connection;
    this.door = door;
    this.shared = shared;
  }

  @Override
  public void handlerAdded(ChannelHandlerContext context) {
    shared.census().beginLogin(connection);
    checkAfter(door.loginDeadlineMs());
  }

  private void checkAfter(long delayMs) {
    deadline = shared.clock().schedule(delayMs, () -> connection.execute(this::check));
  }

  private void check() {
    if (isRemoved || connection.login().hasEntered()) {
      return;
    }
    long leftMs = door.loginDeadlineMs() - connection.login().timer().elapsedMs();
    if (leftMs > 0) {
      checkAfter(leftMs);
    } else {
      connection.hangUp("it has not logged in within connections.max.login.ms");
    }
  }

  /** Netty calls it when the connection ends, too. */
  @Override
  public void handlerRemoved(ChannelHandlerContext context) {
    isRemoved = true;
    shared.census().endLogin(connection);
    requireNonNull(deadline).cancel();
  }

  @Override
  public void userEventTriggered(ChannelHandlerContext context, Object event) {
    if (event instanceof SslHandshakeCompletionEvent handshake) {
      String refusal =
          handshake.isSuccess()
              ? connection
                  .login()
                  .onTlsSetUp(
                      subjectOf(context.pipeline().get(SslHandler.class).engine().getSession()))
              : explain(handshake.cause());
      if (refusal != null) {
        connection.hangUp(refusal);
      } else if (handshake.isSuccess()) {
        connection.advanceSoon();
      }
    }
  }

  private static @Nullable String subjectOf(SSLSession session) {
    try {
      return session.getPeerPrincipal().getName();
    } catch (SSLPeerUnverifiedException e) {
      return null;
    }
  }

  /** Null if the client has merely left, as a health check does. */
  private static @Nullable String explain(Throwable failure) {
    if (failure
        instanceof NotSslRecordException) { // Its message has the bytes, and so perhaps a password.
      return "it does not speak TLS. Give the client security.protocol=SSL or SASL_SSL";
    }
    return failure instanceof SSLException
        ? "TLS could not be set up: " + quote(failure.getMessage())
        : null;
  }
}
