package dev.odradek.server.lab;

import static dev.odradek.server.settings.BrokerConfigKeys.ZOOKEEPER_SESSION_TIMEOUT_MS;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.odradek.metadata.cluster.ClusterSnapshot;
import dev.odradek.platform.Clock;
import dev.odradek.platform.Disk;
import dev.odradek.replica.Partition;
import dev.odradek.server.Broker;
import dev.odradek.server.Fittings;
import dev.odradek.server.Insides;
import dev.odradek.server.api.Pose;
import dev.odradek.server.lab.fault.Cables;
import dev.odradek.server.lab.fault.Grip;
import dev.odradek.server.lab.rule.Interceptor;
import dev.odradek.server.settings.BrokerSettings;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** One run of a broker, from its start to its stop or death. */
final class Life {
  final Grip grip;
  final Broker broker;
  final Insides insides;
  private final Site site;
  private final BrokerSettings settings;
  private CompletableFuture<Void> wakeUp = completedFuture(null);
  private Clock.Timer sessionEnd = () -> {};

  /** The broker is registered, and has yet to serve. */
  Life(Site site, BrokerSettings settings, Disk disk, Cables.Passage passage) {
    this.site = site;
    this.settings = settings;
    grip = new Grip(site.realClock);
    var interceptor =
        new Interceptor(settings.nodeId(), site.rules, site.refusals, grip, this::snapshot);
    var fittings =
        new Fittings(
            disk,
            grip.gate(site.clock.dateOnly()),
            grip.gate(site.clock),
            peers -> new Cables(peers, grip, passage),
            new Pose(site.release, interceptor::wrap),
            site.allowance,
            site.isDurable);
    broker = Broker.join(settings, fittings, site.sessions());
    insides = broker.insides();
  }

  ClusterSnapshot snapshot() {
    return insides.cluster().snapshot();
  }

  /**
   * A leader that is left alone in its ISR syncs, and only then strikes the others off. This
   * returns once that write is queued.
   */
  void awaitLoneLeaders() {
    List<Partition> waiting =
        insides.replicas().all().stream()
            .filter(each -> each.leadership().hasHeirsOutOfSync())
            .toList();
    if (!waiting.isEmpty()) {
      waiting.forEach(each -> each.whenFlushedAsLeader().join());
      insides.cluster().change((store, snapshot) -> snapshot).join();
    }
  }

  /** Its metadata thread waits too, so that it hears nothing of the cluster. */
  void pause() {
    var parked = new CompletableFuture<Integer>();
    var awaited = new CompletableFuture<Void>();
    wakeUp = awaited;
    grip.setPaused(true);
    insides
        .cluster()
        .change(
            (store, snapshot) -> {
              parked.complete(snapshot.epochOf(broker.id()));
              return awaited.join();
            });
    int epoch = parked.join();
    site.depose(broker.id()); // Or no other fault could be answered until the pause ends.
    sessionEnd =
        site.clock.schedule(
            settings.get(ZOOKEEPER_SESSION_TIMEOUT_MS), () -> site.endSession(broker.id(), epoch));
  }

  void resume() {
    unpark();
    grip.setPaused(false);
  }

  private void unpark() {
    sessionEnd.cancel();
    wakeUp.complete(null);
  }

  /** From now on it answers nothing, and does nothing by itself. */
  void silence() {
    grip.setPaused(true);
    unpark();
    broker.freeze();
  }

  void kill() {
    silence();
    grip.end();
    broker.kill();
  }

  /** It hands over nothing that it has not yet. */
  void close() {
    silence();
    grip.end();
    broker.close();
  }
}
