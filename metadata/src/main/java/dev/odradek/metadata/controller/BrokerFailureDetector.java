package dev.odradek.metadata.controller;

import static dev.odradek.protocol.ErrorCode.NONE;

import dev.odradek.metadata.Cluster;
import dev.odradek.metadata.ClusterListener;
import dev.odradek.metadata.cluster.BrokerRegistration;
import dev.odradek.metadata.cluster.ClusterSnapshot;
import dev.odradek.metadata.cluster.Endpoint;
import dev.odradek.metadata.store.MetadataStore;
import dev.odradek.platform.Clock;
import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.interbroker.InterBrokerClient;
import dev.odradek.protocol.interbroker.InterBrokerClient.BrokerConnection;
import dev.odradek.protocol.message.ApiKey;
import dev.odradek.protocol.message.ApiVersionsRequest;
import dev.odradek.protocol.message.ApiVersionsResponse;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Fences a broker whose process has died, without waiting for its ZooKeeper session to expire.
 *
 * <p>It keeps an idle connection to every other broker. A broker counts as dead if it responded on
 * that connection, dropped it, and then refuses a new one. A host that is unreachable refuses
 * nothing, so it is only noticed when its session expires. Safety does not depend on this class: a
 * broker that is fenced by mistake loses its leaderships and its place in ISRs, and registers
 * again.
 */
public final class BrokerFailureDetector implements ClusterListener, AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(BrokerFailureDetector.class);
  private static final long INITIAL_BACKOFF_MS = 10;
  private static final long MAX_BACKOFF_MS = 1000;

  private final int brokerId;
  private final String listener;
  private final Cluster cluster;
  private final InterBrokerClient interBrokerClient;
  private final Clock clock;
  private final Map<Integer, BrokerMonitor> monitors = new TreeMap<>();

  /** Creates a detector that reaches other brokers through their listener of the given name. */
  public BrokerFailureDetector(
      int brokerId,
      String listener,
      Cluster cluster,
      InterBrokerClient interBrokerClient,
      Clock clock) {
    this.brokerId = brokerId;
    this.listener = listener;
    this.cluster = cluster;
    this.interBrokerClient = interBrokerClient;
    this.clock = clock;
  }

  @Override
  public synchronized void onChange(ClusterSnapshot snapshot) {
    for (BrokerMonitor monitor : List.copyOf(monitors.values())) {
      if (!monitor.broker.equals(snapshot.brokers().get(monitor.broker.id()))) {
        monitor.close();
      }
    }
    for (BrokerRegistration broker : snapshot.brokers().values()) {
      if (broker.id() != brokerId && !monitors.containsKey(broker.id())) {
        var monitor = new BrokerMonitor(broker, snapshot.clusterId());
        monitors.put(broker.id(), monitor);
        monitor.probe();
      }
    }
  }

  @Override
  public synchronized void close() {
    List.copyOf(monitors.values()).forEach(BrokerMonitor::close);
  }

  /** Watches one epoch of one broker. It is guarded by the detector's lock. */
  private final class BrokerMonitor {
    private final BrokerRegistration broker;
    private final String clusterId;
    private @Nullable BrokerConnection connection;
    private Clock.@Nullable Timer timer;
    private long backoffMs;
    private boolean hasResponded;
    private boolean isClosed;

    BrokerMonitor(BrokerRegistration broker, String clusterId) {
      this.broker = broker;
      this.clusterId = clusterId;
    }

    void probe() {
      Endpoint endpoint = broker.endpoint(listener);
      synchronized (BrokerFailureDetector.this) {
        if (endpoint == null) {
          LOG.error(
              "Broker {} has no listener {}, so nothing can be replicated from it. Give all brokers the same inter.broker.listener.name.",
              broker.id(),
              listener);
        } else if (!isClosed) {
          connection = interBrokerClient.connect(endpoint.host(), endpoint.port());
          var request =
              new ApiVersionsRequest()
                  .clientSoftwareName("odradek")
                  .clientSoftwareVersion("0")
                  .clusterId(clusterId)
                  .nodeId(broker.id());
          connection
              .send(
                  ApiKey.API_VERSIONS,
                  request,
                  response -> ((ApiVersionsResponse) response).errorCode())
              .thenAccept(error -> onResponse(error, endpoint));
          connection.whenClosed().thenAccept(this::onDisconnect);
        }
      }
    }

    private void onResponse(ErrorCode error, Endpoint endpoint) {
      synchronized (BrokerFailureDetector.this) {
        if (error == NONE) {
          hasResponded = true;
          backoffMs = 0;
        } else {
          LOG.error(
              "Broker {} advertises {}, but some other broker answers there. Give it advertised.listeners that all brokers can reach.",
              broker.id(),
              endpoint);
        }
      }
    }

    private void onDisconnect(InterBrokerClient.CloseReason reason) {
      synchronized (BrokerFailureDetector.this) {
        if (isClosed) {
          return;
        }
        if (hasResponded && reason == InterBrokerClient.CloseReason.REFUSED) {
          cluster.change((store, snapshot) -> fence(store));
        }
        timer = clock.schedule(backoffMs, this::probe);
        backoffMs = Math.min(Math.max(INITIAL_BACKOFF_MS, 2 * backoffMs), MAX_BACKOFF_MS);
      }
    }

    private boolean fence(MetadataStore store) {
      boolean isFenced = BrokerLifecycle.fence(store, broker.id(), broker.epoch());
      if (isFenced) {
        LOG.warn("Broker {} has died, and is fenced", broker.id());
      }
      return isFenced;
    }

    void close() {
      isClosed = true;
      monitors.remove(broker.id());
      if (timer != null) {
        timer.cancel();
      }
      if (connection != null) {
        connection.close();
      }
    }
  }
}
