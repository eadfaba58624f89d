package dev.odradek.server.traffic;

import static dev.odradek.protocol.ErrorCode.NONE;
import static java.util.Comparator.comparingLong;

import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.message.ApiKey;
import dev.odradek.protocol.message.ApiVersionsRequest;
import dev.odradek.protocol.wire.Message;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** One connection: who is at its other end, and what it has asked lately. */
public final class Visit {
  private static final int REMEMBERED_CALLS = 16;

  private final Traffic traffic;
  private final long id;
  private final String listener;
  private final InetSocketAddress from;
  private final long startNanos;
  private final AtomicReferenceArray<@Nullable Call> latest =
      new AtomicReferenceArray<>(REMEMBERED_CALLS);
  private final AtomicLong calls = new AtomicLong();
  private final List<Call> unsent = new ArrayList<>(1);
  private long turnStartNanos;
  private boolean isInTurn;
  private volatile String clientId = "";
  private volatile String user = "";
  private volatile String library = "";
  private volatile long errors;
  private volatile @Nullable String reasonToHangUp;
  private volatile boolean isOver;

  Visit(Traffic traffic, long id, String listener, InetSocketAddress from) {
    this.traffic = traffic;
    this.id = id;
    this.listener = listener;
    this.from = from;
    startNanos = traffic.nowNanos();
  }

  /** Notes who asks, and gives the time to pass to {@link #answered}. */
  public long asking(String claimedId, String provenUser) {
    if (!claimedId.equals(clientId)) {
      clientId = Call.shortened(claimedId);
    }
    if (!provenUser.equals(user)) {
      user = provenUser;
    }
    if (!isInTurn && traffic.isOn()) {
      isInTurn = true;
      turnStartNanos = traffic.nowNanos();
    }
    return turnStartNanos;
  }

  /** It shows only after {@link #endTurn}. */
  public void answered(
      ApiKey api, int version, Message request, Message response, long askedNanos) {
    if (request instanceof ApiVersionsRequest greeting
        && !greeting.clientSoftwareName().isEmpty()) {
      library =
          Call.shortened(greeting.clientSoftwareName() + " " + greeting.clientSoftwareVersion());
    }
    if (traffic.isOn()) {
      unsent.add(Call.of(api, version, request, response, askedNanos));
    }
    if (unsent.size() == REMEMBERED_CALLS) {
      endTurn();
    }
  }

  /**
   * Call it as the answers leave. Requests that came together share two readings of the clock, and
   * one write to the meters, which other loops write to as well.
   */
  public void endTurn() {
    isInTurn = false;
    if (unsent.isEmpty()) {
      return;
    }
    long nowNanos = traffic.nowNanos();
    long count = calls.get();
    int alike = 0;
    for (int i = 0; i < unsent.size(); i++) {
      Call call = unsent.get(i);
      call.end(nowNanos);
      latest.setRelease((int) (count++ % REMEMBERED_CALLS), call);
      alike++;
      if (i + 1 == unsent.size() || !call.countsLike(unsent.get(i + 1))) {
        traffic.meterOf(call.api()).count(call, alike);
        alike = 0;
      }
      noteAnyRefusal(call);
    }
    calls.lazySet(count);
    unsent.clear();
  }

  @SuppressWarnings("NonAtomicVolatileUpdate") // Only the connection's loop writes.
  private void noteAnyRefusal(Call call) {
    // A new member is always told that first.
    if (call.error() != NONE && call.error() != ErrorCode.MEMBER_ID_REQUIRED) {
      errors++;
      traffic.noteRefusal(this, call);
    }
  }

  /** The reason finishes "It was closed because ...". */
  public void hungUp(String reason) {
    reasonToHangUp = Call.shortened(reason);
  }

  public void end() {
    isOver = true;
    // Health checks would push out all that is of interest.
    traffic.noteEnd(
        this,
        reasonToHangUp != null
            || latestCalls().stream().anyMatch(call -> call.api() != ApiKey.API_VERSIONS));
  }

  /** The newest comes first. */
  public List<Call> latestCalls() {
    long newest = calls.get() - 1;
    return IntStream.range(0, REMEMBERED_CALLS)
        .mapToObj(age -> latest.getAcquire(Math.floorMod(newest - age, REMEMBERED_CALLS)))
        .filter(Objects::nonNull)
        .sorted(comparingLong(Call::endNanos).reversed())
        .toList();
  }

  public long id() {
    return id;
  }

  public String listener() {
    return listener;
  }

  public InetSocketAddress from() {
    return from;
  }

  public long startNanos() {
    return startNanos;
  }

  public long calls() {
    return calls.get();
  }

  public long errors() {
    return errors;
  }

  public String clientId() {
    return clientId;
  }

  public String user() {
    return user;
  }

  /** Empty for a client that is too old to say. */
  public String library() {
    return library;
  }

  public @Nullable String reasonToHangUp() {
    return reasonToHangUp;
  }

  public boolean isOver() {
    return isOver;
  }
}
