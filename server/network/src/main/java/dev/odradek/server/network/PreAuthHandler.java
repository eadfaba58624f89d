package dev.odradek.server.network;

import static dev.odradek.platform.Sanitizer.quote;
import static java.util.Objects.requireNonNull;

import dev.odradek.platform.Clock;
import dev.odradek.server.security.ListenerSecurity;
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
 * Sits in the pipeline of a connection to a TLS or SASL listener until its client has
 * authenticated. It enforces {@code connections.max.login.ms}, counts the connection as
 * authenticating in {@link ConnectionQuotas}, and passes the outcome of the TLS handshake to the
 * authenticator.
 */
final class PreAuthHandler extends ChannelInboundHandlerAdapter {
  private final Connection connection;
  private final ListenerSecurity listenerSecurity;
  private final Connection.Shared shared;
  private Clock.@Nullable Timer deadline;
  private boolean isRemoved;

  PreAuthHandler(
      Connection connection, ListenerSecurity listenerSecurity, Connection.Shared shared) {
    this.connection = connection;
    this.listenerSecurity = listenerSecurity;
    this.shared = shared;
  }

  @Override
  public void handlerAdded(ChannelHandlerContext context) {
    shared.connectionQuotas().beginAuthentication(connection);
    scheduleDeadlineCheck(listenerSecurity.authenticationTimeoutMs());
  }

  private void scheduleDeadlineCheck(long delayMs) {
    deadline = shared.clock().schedule(delayMs, () -> connection.execute(this::checkDeadline));
  }

  /**
   * Closes the connection, or checks again later if some of the time was spent waiting for the
   * broker.
   */
  private void checkDeadline() {
    if (isRemoved || connection.authenticator().hasEverAuthenticated()) {
      return;
    }
    long remainingMs =
        listenerSecurity.authenticationTimeoutMs() - connection.authenticator().timer().elapsedMs();
    if (remainingMs > 0) {
      scheduleDeadlineCheck(remainingMs);
    } else {
      connection.closeBecause("it has not logged in within connections.max.login.ms");
    }
  }

  /** Called when the client has authenticated, and also when the connection closes before that. */
  @Override
  public void handlerRemoved(ChannelHandlerContext context) {
    isRemoved = true;
    shared.connectionQuotas().endAuthentication(connection);
    requireNonNull(deadline).cancel();
  }

  @Override
  public void userEventTriggered(ChannelHandlerContext context, Object event) {
    if (event instanceof SslHandshakeCompletionEvent handshake) {
      String rejection =
          handshake.isSuccess()
              ? connection
                  .authenticator()
                  .onTlsHandshake(
                      subjectOf(context.pipeline().get(SslHandler.class).engine().getSession()))
              : describeHandshakeFailure(handshake.cause());
      if (rejection != null) {
        connection.closeBecause(rejection);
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

  /**
   * Returns the reason to log, or null if the client has merely disconnected, as a health check
   * does.
   */
  private static @Nullable String describeHandshakeFailure(Throwable failure) {
    if (failure
        // This exception's message holds the client's bytes, which may include a password.
        instanceof NotSslRecordException) {
      return "it does not speak TLS. Give the client security.protocol=SSL or SASL_SSL";
    }
    return failure instanceof SSLException
        ? "TLS could not be set up: " + quote(failure.getMessage())
        : null;
  }
}
