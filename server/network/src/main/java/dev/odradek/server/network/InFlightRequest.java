package dev.odradek.server.network;

import static java.util.Objects.requireNonNull;

import dev.odradek.metadata.admin.MutationQuota;
import dev.odradek.protocol.wire.Message;
import dev.odradek.server.authorizer.Permissions;
import dev.odradek.server.metrics.ConnectionStats;
import dev.odradek.server.quota.ClientMutationQuota;
import dev.odradek.server.request.ConnectionInfo;
import dev.odradek.server.request.Request;
import dev.odradek.server.request.RequestContext;
import dev.odradek.server.security.SaslServerAuthenticator;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * One request, from its decoding until its response is written. It is the {@link RequestContext}
 * that the request's handler sees. The connection calls it on its event loop, and the handler may
 * call it from any thread.
 */
final class InFlightRequest implements RequestContext, RequestSequencer.Entry {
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
  private volatile int minThrottleTimeMs;
  private volatile boolean isMarkedExempt;
  private volatile boolean isResponseSuppressed;
  private volatile @Nullable String closeReason;

  /**
   * Takes the frame. Most requests release it at once, because decoding has copied all that they
   * need. A Produce keeps it until it has appended, because its records are slices of the frame. A
   * SASL request keeps it until its handler completes, so that the message counts against the
   * memory pool while it waits for an authentication thread.
   */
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
    if (!request.isProduce() && !request.isSasl()) {
      releaseFrame();
    }
  }

  @Override
  public Request request() {
    return request;
  }

  @Override
  public int sizeBytes() {
    return sizeBytes;
  }

  @Override
  public boolean hasAppended() {
    return frame.get() == null && !response().isCompletedExceptionally();
  }

  @Override
  public boolean isResponseReady() {
    return response().isDone();
  }

  boolean isExemptFromQuotas() {
    return isMarkedExempt || !connection.authenticator().isAuthenticated();
  }

  boolean holdsReservedMemory() {
    RequestFrame held = frame.get();
    return held != null && held.reservedBytes() > 0;
  }

  /** Calls the request's handler, and wakes the connection when its response is ready. */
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

  @Override
  public void completeEarly() {
    isAskedToCompleteEarly = true;
    if (completeNow != null) {
      completeNow.run();
    }
  }

  /**
   * Releases the frame and the response's records, at once or when the handler completes, because
   * the connection has closed.
   */
  @Override
  public void abandon() {
    if (response == null || request.isSasl()) {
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
  public BooleanSupplier connectionStatus() {
    return connection::isOpen;
  }

  @Override
  public Runnable whenClosed(Runnable action) {
    return connection.whenClosed(action);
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
  public MutationQuota mutationQuota(boolean isStrict) {
    return new ClientMutationQuota(services.quotaManager(), principalName, clientId(), isStrict);
  }

  @Override
  public void throttleFor(int throttleTimeMs) {
    minThrottleTimeMs = throttleTimeMs;
  }

  int minThrottleTimeMs() {
    return minThrottleTimeMs;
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
    if (isAskedToCompleteEarly) { // The handler started after the request was asked to complete.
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
