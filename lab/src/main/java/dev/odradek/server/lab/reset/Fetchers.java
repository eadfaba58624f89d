package dev.odradek.server.lab.reset;

import dev.odradek.server.request.ConnectionInfo;
import dev.odradek.server.request.RequestContext;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** The {@link Fetcher} of each open connection that has fetched. */
final class Fetchers {
  private static final int MIN_SWEEP_SIZE = 64;

  private final Map<ConnectionInfo, Fetcher> byConnection = new ConcurrentHashMap<>();
  private volatile int sweepSize = MIN_SWEEP_SIZE;

  @Nullable Fetcher find(RequestContext context) {
    Fetcher known = byConnection.get(context.connectionInfo());
    return known != null && known.isConnected.getAsBoolean() ? known : null;
  }

  Fetcher getOrCreate(RequestContext context, Baseline baseline) {
    Fetcher fetcher = find(context);
    if (fetcher == null) {
      if (byConnection.size() >= sweepSize) {
        forgetClosed();
      }
      fetcher = new Fetcher(context.clientId(), context.connectionStatus(), baseline);
      byConnection.put(context.connectionInfo(), fetcher);
    }
    return fetcher;
  }

  /**
   * Returns the fetchers that may be the request's sender, which uses other connections to commit.
   */
  List<Fetcher> withClientIdOf(RequestContext context) {
    return byConnection.values().stream()
        .filter(each -> each.clientId.equals(context.clientId()) && each.isConnected.getAsBoolean())
        .toList();
  }

  void forgetClosed() {
    byConnection.values().removeIf(each -> !each.isConnected.getAsBoolean());
    sweepSize = Math.max(MIN_SWEEP_SIZE, 2 * byConnection.size());
  }
}
