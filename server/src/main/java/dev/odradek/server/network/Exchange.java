package dev.odradek.server.network;

import static java.util.Objects.requireNonNull;

import dev.odradek.protocol.message.ApiKey;
import dev.odradek.protocol.message.FetchRequest;
import dev.odradek.protocol.wire.Message;
import dev.odradek.server.access.Rights;
import dev.odradek.server.api.Caller;
import dev.odradek.server.api.Peer;
import dev.odradek.server.api.Request;
import dev.odradek.server.security.Login;
import dev.odradek.server.traffic.Visit;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** One request on its way to a response. Its handler may call it from any thread. */
final class Exchange implements Caller {
  private final Connection connection;
  private final Request request;
  private final Service service;
  private final String user;
  private final Rights rights;
  private final int sizeBytes;
  private final AtomicReference<@Nullable Frame> frame;
  private @Nullable CompletableFuture<? extends Message> response;
  private @Nullable Runnable answerNow;
  private long startNanos;
  private boolean isHurried;
  private volatile boolean areQuotasWaived;
  private volatile boolean isSilent;
  private volatile @Nullable String reasonToHangUp;

  /** Takes the frame. A Produce has further use for it, and a login keeps it so that it counts. */
  Exchange(Connection connection, Service service, Request request, Frame frame) {
    this.connection = connection;
    this.service = service;
    this.request = request;
    this.frame = new AtomicReference<>(frame);
    sizeBytes = frame.bytes().writerIndex();
    user = connection.login().user();
    rights =
        service
            .authorizer()
            .rightsOf(user, connection.peer().remote().getAddress(), request.key().title());
    if (!isProduce() && !isOfLogin()) {
      releaseFrame();
    }
  }

  int sizeBytes() {
    return sizeBytes;
  }

  boolean isOfLogin() {
    return request.key() == ApiKey.SASL_HANDSHAKE || request.key() == ApiKey.SASL_AUTHENTICATE;
  }

  boolean isFreeOfQuotas() {
    return areQuotasWaived || !connection.login().isIn();
  }

  Request request() {
    return request;
  }

  boolean isProduce() {
    return request.key() == ApiKey.PRODUCE;
  }

  boolean holdsRoom() {
    Frame held = frame.get();
    return held != null && held.reservedBytes() > 0;
  }

  boolean isAppendedProduce() {
    return isProduce() && frame.get() == null && !response().isCompletedExceptionally();
  }

  /** A consumer sends a fetch that does not wait when it closes its session. */
  boolean canWaitItsTurn() {
    return request.body() instanceof FetchRequest fetch
        && fetch.maxWaitMs() > 0
        && !(fetch.sessionId() != 0 && fetch.sessionEpoch() < 0);
  }

  void start(Visit visit) {
    startNanos = visit.asking(request.clientId(), user);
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

  void reportTo(Visit visit, Message answer) {
    visit.answered(request.key(), request.version(), request.body(), answer, startNanos);
  }

  void hurry() {
    isHurried = true;
    if (answerNow != null) {
      answerNow.run();
    }
  }

  /** Frees all that the exchange holds or will come to hold, because its client has gone. */
  void abandon() {
    if (response == null || isOfLogin()) {
      releaseFrame();
    } else {
      hurry();
      response.thenAccept(Message::releaseRecords);
    }
  }

  private void releaseFrame() {
    Frame held = frame.getAndSet(null);
    if (held != null) {
      held.release();
    }
  }

  boolean isSilent() {
    return isSilent;
  }

  @Nullable String reasonToHangUp() {
    return reasonToHangUp;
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
  public Peer peer() {
    return connection.peer();
  }

  @Override
  public Login login() {
    return connection.login();
  }

  @Override
  public Rights rights() {
    return rights;
  }

  @Override
  public int fetchAllowanceBytes() {
    return service.quotas().fetchAllowanceBytes(user, clientId());
  }

  @Override
  public void waiveQuotas() {
    areQuotasWaived = true;
  }

  @Override
  public Executor loop() {
    return connection;
  }

  @Override
  public void finishAppending() {
    releaseFrame();
    connection.advanceSoon();
  }

  @Override
  public void onImpatience(Runnable answerNow) {
    this.answerNow = answerNow;
    if (isHurried) { // Its handler started late.
      connection.execute(answerNow);
    }
  }

  @Override
  public void sendNoResponse() {
    isSilent = true;
  }

  @Override
  public void hangUp(String reason) {
    reasonToHangUp = reason;
  }
}
