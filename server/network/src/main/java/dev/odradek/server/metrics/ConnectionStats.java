package dev.odradek.server.metrics;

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

/**
 * One connection's client, its request counts and its latest requests. Only the connection's event
 * loop writes, and any thread may read.
 *
 * <p>The requests between two flushes of the connection form a batch. A batch reads the clock only
 * at its start and its end, and its equal requests update the shared metrics together, because
 * other event loops contend for those.
 */
public final class ConnectionStats {
  private static final int MAX_LATEST_REQUESTS = 16;

  private final RequestMetrics requestMetrics;
  private final long id;
  private final String listener;
  private final InetSocketAddress remoteAddress;
  private final long startNanos;
  private final AtomicReferenceArray<@Nullable RequestLogEntry> latest =
      new AtomicReferenceArray<>(MAX_LATEST_REQUESTS);
  private final AtomicLong requestCount = new AtomicLong();
  private final List<RequestLogEntry> unflushed = new ArrayList<>(1);
  private long batchStartNanos;
  private boolean isInBatch;
  private volatile String clientId = "";
  private volatile String principalName = "";
  private volatile String clientSoftware = "";
  private volatile long errorCount;
  private volatile @Nullable String closeReason;
  private volatile boolean isClosed;

  ConnectionStats(
      RequestMetrics requestMetrics, long id, String listener, InetSocketAddress remoteAddress) {
    this.requestMetrics = requestMetrics;
    this.id = id;
    this.listener = listener;
    this.remoteAddress = remoteAddress;
    startNanos = requestMetrics.nowNanos();
  }

  /** Records who sent a request, and returns the start time to pass to {@link #onResponse}. */
  public long onRequest(String requestClientId, String requestPrincipalName) {
    if (!requestClientId.equals(clientId)) {
      clientId = RequestLogEntry.truncate(requestClientId);
    }
    if (!requestPrincipalName.equals(principalName)) {
      principalName = requestPrincipalName;
    }
    if (!isInBatch && requestMetrics.isEnabled()) {
      isInBatch = true;
      batchStartNanos = requestMetrics.nowNanos();
    }
    return batchStartNanos;
  }

  /** Records a response. Readers see it only after {@link #onFlush}. */
  public void onResponse(
      ApiKey api, int version, Message request, Message response, long requestStartNanos) {
    if (request instanceof ApiVersionsRequest apiVersions
        && !apiVersions.clientSoftwareName().isEmpty()) {
      clientSoftware =
          RequestLogEntry.truncate(
              apiVersions.clientSoftwareName() + " " + apiVersions.clientSoftwareVersion());
    }
    if (requestMetrics.isEnabled()) {
      unflushed.add(RequestLogEntry.of(api, version, request, response, requestStartNanos));
    }
    if (unflushed.size() == MAX_LATEST_REQUESTS) {
      onFlush();
    }
  }

  /**
   * Ends the batch and publishes its requests. Call it when the connection flushes its responses.
   */
  public void onFlush() {
    isInBatch = false;
    if (unflushed.isEmpty()) {
      return;
    }
    long nowNanos = requestMetrics.nowNanos();
    long count = requestCount.get();
    int equalCount = 0;
    for (int i = 0; i < unflushed.size(); i++) {
      RequestLogEntry logEntry = unflushed.get(i);
      logEntry.end(nowNanos);
      latest.setRelease((int) (count++ % MAX_LATEST_REQUESTS), logEntry);
      equalCount++;
      if (i + 1 == unflushed.size() || !logEntry.hasSameMetricsAs(unflushed.get(i + 1))) {
        requestMetrics.apiMetricsOf(logEntry.api()).record(logEntry, equalCount);
        equalCount = 0;
      }
      recordIfFailed(logEntry);
    }
    requestCount.lazySet(count);
    unflushed.clear();
  }

  @SuppressWarnings("NonAtomicVolatileUpdate") // Only the connection's event loop writes.
  private void recordIfFailed(RequestLogEntry logEntry) {
    // MEMBER_ID_REQUIRED is a normal step of joining a group, and not a failure.
    if (logEntry.error() != NONE && logEntry.error() != ErrorCode.MEMBER_ID_REQUIRED) {
      errorCount++;
      requestMetrics.recordFailure(this, logEntry);
    }
  }

  /** Records why the broker closed the connection, as a clause that can follow "because". */
  public void recordCloseReason(String reason) {
    closeReason = RequestLogEntry.truncate(reason);
  }

  public void onClose() {
    isClosed = true;
    // A connection that sent at most ApiVersions is not kept, or health checks would push all
    // others out of the list.
    requestMetrics.onConnectionClosed(
        this,
        closeReason != null
            || latestRequests().stream()
                .anyMatch(logEntry -> logEntry.api() != ApiKey.API_VERSIONS));
  }

  /** Returns a copy, with the newest first. */
  public List<RequestLogEntry> latestRequests() {
    long newest = requestCount.get() - 1;
    return IntStream.range(0, MAX_LATEST_REQUESTS)
        .mapToObj(age -> latest.getAcquire(Math.floorMod(newest - age, MAX_LATEST_REQUESTS)))
        .filter(Objects::nonNull)
        .sorted(comparingLong(RequestLogEntry::endNanos).reversed())
        .toList();
  }

  public long id() {
    return id;
  }

  public String listener() {
    return listener;
  }

  public InetSocketAddress remoteAddress() {
    return remoteAddress;
  }

  public long startNanos() {
    return startNanos;
  }

  public long requestCount() {
    return requestCount.get();
  }

  public long errorCount() {
    return errorCount;
  }

  public String clientId() {
    return clientId;
  }

  public String principalName() {
    return principalName;
  }

  /**
   * Returns the name and version of the client's library (KIP-511), or an empty string if it has
   * not sent them.
   */
  public String clientSoftware() {
    return clientSoftware;
  }

  public @Nullable String closeReason() {
    return closeReason;
  }

  public boolean isClosed() {
    return isClosed;
  }
}
