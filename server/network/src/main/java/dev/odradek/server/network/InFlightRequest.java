package dev.odradek.server.network;

import static java.util.Objects.requireNonNull;

import dev.odradek.protocol.message.ApiKey;
import dev.odradek.protocol.message.FetchRequest;
import dev.odradek.protocol.wire.Message;
import dev.odradek.server.authorizer.Permissions;
import dev.odradek.server.metrics.ConnectionStats;
import dev.odradek.server.request.ConnectionInfo;
import dev.odradek.server.request.Request;
import dev.odradek.server.request.RequestContext;
import dev.odradek.server.security.SaslServerAuthenticator;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** One request on its way to a response. Its handler may call it from any thread. */
final class InFlightRequest implements RequestContext {
  private final Connection connection;
  private final Request request;
  private final RequestServices services;
  private final String principalName;
  private final Permissions permissions;
  private final int sizeBytes;
  private final AtomicReference<@Nullable RequestFrame> frame;
  private @Nullable CompletableFuture<? extends Message> response;
  private @Nullable Runnable completeNow;
  private long startNanos;
  private boolean isAskedToCompleteEarly;
  private volatile boolean isMarkedExempt;
  private volatile boolean isResponseSuppressed;
  private volatile @Nullable String closeReason;

  /** Takes the frame. A Produce has further use for it, and a login keeps it so that it counts. */
  InFlightRequest(
      Connection connection, RequestServices services, Request request, RequestFrame frame) {
    this.connection = connection;
    this.services = services;
    this.request = request;
    this.frame = new AtomicReference<>(frame);
    sizeBytes = frame.bytes().writerIndex();
    principalName = connection.authenticator().principalName();
    permissions =
        services
            .authorizer()
            .permissionsOf(
                principalName,
                connection.connectionInfo().remote().getAddress(),
                request.key().title());
    if (!isProduce() && !isSasl()) {
      releaseFrame();
    }
  }

  int sizeBytes() {
    return sizeBytes;
  }

  boolean isSasl() {
    return request.key() == ApiKey.SASL_HANDSHAKE || request.key() == ApiKey.SASL_AUTHENTICATE;
  }

  boolean isExemptFromQuotas() {
    return isMarkedExempt || !connection.authenticator().isAuthenticated();
  }

  Request request() {
    return request;
  }

  boolean isProduce() {
    return request.key() == ApiKey.PRODUCE;
  }

  boolean holdsReservedMemory() {
    RequestFrame held = frame.get();
    return held != null && held.reservedBytes() > 0;
  }

  boolean isAppendedProduce() {
    return isProduce() && frame.get() == null && !response().isCompletedExceptionally();
  }

  /** A consumer sends a fetch that does not wait when it closes its session. */
  boolean isLongPollFetch() {
    return request.body() instanceof FetchRequest fetch
        && fetch.maxWaitMs() > 0
        && !(fetch.sessionId() != 0 && fetch.sessionEpoch() < 0);
  }

  void start(ConnectionStats connectionStats) {
    startNanos = connectionStats.onRequest(request.clientId(), principalName);
    try {
      response = request.route().handle(this, request.body());
    } catch (RuntimeException e) {
      response = CompletableFuture.failedFuture(e);
    }
    if (response.isDone()) {
      releaseFrame();
    } else {
      response.whenComplete(
          (message, failure) -> {
            releaseFrame();
            connection.advanceSoon();
          });
    }
  }

  CompletableFuture<? extends Message> response() {
    return requireNonNull(response);
  }

  void recordIn(ConnectionStats connectionStats, Message message) {
    connectionStats.onResponse(
        request.key(), request.version(), request.body(), message, startNanos);
  }

  void completeEarly() {
    isAskedToCompleteEarly = true;
    if (completeNow != null) {
      completeNow.run();
    }
  }

  /** Frees all that the exchange holds or will come to hold, because its client has gone. */
  void abandon() {
    if (response == null || isSasl()) {
      releaseFrame();
    } else {
      completeEarly();
      response.thenAccept(Message::releaseRecords);
    }
  }

  private void releaseFrame() {
    RequestFrame held = frame.getAndSet(null);
    if (held != null) {
      held.release();
    }
  }

  boolean isResponseSuppressed() {
    return isResponseSuppressed;
  }

  @Nullable String closeReason() {
    return closeReason;
  }

  @Override
  public int version() {
    return request.version();
  }

  @Override
  public String clientId() {
    return request.clientId();
  }

  @Override
  public ConnectionInfo connectionInfo() {
    return connection.connectionInfo();
  }

  @Override
  public SaslServerAuthenticator authenticator() {
    return connection.authenticator();
  }

  @Override
  public Permissions permissions() {
    return permissions;
  }

  @Override
  public int maxFetchBytesByQuota() {
    return services.quotaManager().maxFetchBytes(principalName, clientId());
  }

  @Override
  public void exemptFromQuotas() {
    isMarkedExempt = true;
  }

  @Override
  public Executor eventLoop() {
    return connection;
  }

  @Override
  public void finishAppending() {
    releaseFrame();
    connection.advanceSoon();
  }

  @Override
  public void onCompleteEarly(Runnable completeNow) {
    this.completeNow = completeNow;
    if (isAskedToCompleteEarly) { // Its handler started late.
      connection.execute(completeNow);
    }
  }

  @Override
  public void sendNoResponse() {
    isResponseSuppressed = true;
  }

  @Override
  public void closeAfterResponse(String reason) {
    closeReason = reason;
  }
}
