package dev.odradek.server.broker;

import dev.odradek.log.RecordTimes;
import dev.odradek.metadata.controller.ControllerConfig;
import dev.odradek.metadata.store.MetadataStore;
import dev.odradek.platform.Clock;
import dev.odradek.platform.Disk;
import dev.odradek.protocol.interbroker.InterBrokerClient;
import dev.odradek.replica.ReplicaManager;
import dev.odradek.server.api.BrokerTopicMetrics;
import dev.odradek.server.config.BrokerConfig;
import dev.odradek.server.metrics.RequestMetrics;
import dev.odradek.server.network.ConnectionQuotas;
import dev.odradek.server.network.RequestServices;
import dev.odradek.server.request.ApiOverrides;
import dev.odradek.server.security.ListenerSecurityRegistry;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.function.Function;

/** A real {@link BrokerCore} with no sockets or threads of its own, for the simulation. */
public final class SimulatedBroker {
  private final Teardown teardown = new Teardown();
  private final BrokerCore core;

  /** Opens the logs and registers, as {@link Broker#register} does. */
  public SimulatedBroker(
      Map<String, String> properties,
      Disk disk,
      Clock clock,
      InterBrokerClient interBrokerClient,
      Function<String, ExecutorService> pools,
      MetadataStore store)
      throws IOException {
    var config = new BrokerConfig(properties);
    var environment =
        new BrokerEnvironment(
            disk,
            clock,
            clock,
            interBrokerClient,
            (job, threads) -> pools.apply(job),
            BrokerLimits.shareOfProcess(1),
            new FaultHandler(config.nodeId()),
            RecordTimes.UNCHANGED,
            ControllerConfig.FROM_ZERO);
    ClusterMembership membership =
        ClusterMembership.open(config, environment, () -> store, teardown);
    var networkComponents =
        new NetworkComponents(
            List.of(config.listeners().get(0).bound()),
            changed -> List.of(changed.listeners().get(0).bound()),
            teardown.register(new ListenerSecurityRegistry(config, clock)),
            new ConnectionQuotas(config, clock),
            new RequestMetrics(true, clock),
            new BrokerTopicMetrics(true),
            ApiOverrides.NONE);
    core = new BrokerCore(config, environment, membership, networkComponents, teardown);
    core.register();
  }

  public CompletableFuture<RequestServices> start() {
    return core.start();
  }

  public ReplicaManager replicas() {
    return core.replicas();
  }

  public CompletableFuture<Boolean> controlledShutdown() {
    return core.controlledShutdown();
  }

  public void close() {
    teardown.run();
  }
}
