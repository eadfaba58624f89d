package dev.odradek.server;

import dev.odradek.metadata.store.MetadataStore;
import dev.odradek.platform.Clock;
import dev.odradek.platform.Disk;
import dev.odradek.protocol.peer.Peers;
import dev.odradek.replica.ReplicaManager;
import dev.odradek.server.api.Pose;
import dev.odradek.server.network.Census;
import dev.odradek.server.network.Service;
import dev.odradek.server.security.Doors;
import dev.odradek.server.settings.BrokerSettings;
import dev.odradek.server.traffic.TopicMeters;
import dev.odradek.server.traffic.Traffic;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.function.Function;

/** A broker's real core with no sockets or threads of its own, for the simulation. */
public final class BareBroker {
  private final Teardown teardown = new Teardown();
  private final Core core;

  /** Opens its logs and registers, as a start does. */
  public BareBroker(
      Map<String, String> given,
      Disk disk,
      Clock clock,
      Peers peers,
      Function<String, ExecutorService> pools,
      MetadataStore store)
      throws IOException {
    var settings = new BrokerSettings(given);
    var machine =
        new Machine(
            disk,
            clock,
            clock,
            peers,
            (job, threads) -> pools.apply(job),
            Allowance.ofOneAmong(1),
            new FaultHandler(settings.nodeId()));
    Seat seat = Seat.take(settings, machine, () -> store, teardown);
    var frontage =
        new Frontage(
            List.of(settings.listeners().get(0).bound()),
            teardown.keep(new Doors(settings, clock)),
            new Census(settings, clock),
            new Traffic(true, clock),
            new TopicMeters(true),
            Pose.NONE);
    core = new Core(settings, machine, seat, frontage, teardown);
    core.join();
  }

  public CompletableFuture<Service> follow() {
    return core.follow();
  }

  public ReplicaManager replicas() {
    return core.replicas();
  }

  public CompletableFuture<Boolean> handOver() {
    return core.handOver();
  }

  public void close() {
    teardown.run();
  }
}
