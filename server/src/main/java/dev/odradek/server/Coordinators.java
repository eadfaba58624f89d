package dev.odradek.server;

import dev.odradek.coordinator.GroupCoordinator;
import dev.odradek.coordinator.Premises;
import dev.odradek.coordinator.TransactionCoordinator;
import dev.odradek.coordinator.TransactionTools;
import dev.odradek.metadata.Cluster;
import dev.odradek.metadata.ClusterListener;
import dev.odradek.metadata.admin.ProducerIds;
import dev.odradek.metadata.cluster.ClusterSnapshot;
import dev.odradek.platform.Clock;
import dev.odradek.platform.Threads;
import dev.odradek.replica.ReplicaManager;
import dev.odradek.server.api.PeerCalls;
import dev.odradek.server.api.transaction.AddPartitionsToTxnHandler;
import dev.odradek.server.api.transaction.Enlistment;
import dev.odradek.server.api.transaction.MarkerCourier;
import dev.odradek.server.api.transaction.WriteTxnMarkersHandler;
import dev.odradek.server.settings.BrokerConfigKeys;
import dev.odradek.server.settings.BrokerSettings;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;

/** A broker's two coordinators, and their ways to the partitions and to the other brokers. */
final class Coordinators implements ClusterListener, AutoCloseable {
  final GroupCoordinator groups;
  final TransactionCoordinator transactions;
  final ProducerIds producerIds;
  final WriteTxnMarkersHandler markers;
  final Enlistment enlistment;

  /**
   * Apart, because a coordinator holds a check until the markers of the last transaction are
   * written.
   */
  private final PeerCalls markerCalls;

  private final PeerCalls checkCalls;
  private final ExecutorService threads;

  Coordinators(
      BrokerSettings settings,
      Machine machine,
      Cluster cluster,
      ReplicaManager replicas,
      Executor background,
      Executor workers) {
    Clock clock = machine.clock();
    var premises =
        new Premises(
            settings.nodeId(),
            machine.allowance().heapBytes(),
            ReplicatedLog.opener(
                replicas, settings.get(BrokerConfigKeys.OFFSETS_COMMIT_TIMEOUT_MS), clock),
            machine.coordinatorClock(),
            background,
            cluster::latest);
    markerCalls =
        new PeerCalls(
            settings.nodeId(),
            settings.interBrokerListener(),
            replicas::snapshot,
            machine.peers(),
            clock);
    checkCalls =
        new PeerCalls(
            settings.nodeId(),
            settings.interBrokerListener(),
            replicas::snapshot,
            machine.peers(),
            clock);
    threads = machine.pools().open("transactions", 2);
    producerIds = new ProducerIds(cluster, settings.nodeId(), clock);
    groups = new GroupCoordinator(premises, PartSettings.ofGroups(settings), workers);
    markers = new WriteTxnMarkersHandler(replicas, groups);
    transactions =
        new TransactionCoordinator(
            premises,
            new TransactionTools(
                new MarkerCourier(cluster, markers, markerCalls), producerIds::poll, threads));
    enlistment =
        new Enlistment(cluster, new AddPartitionsToTxnHandler(cluster, transactions), checkCalls);
  }

  @Override
  public void onChange(ClusterSnapshot snapshot) {
    markerCalls.onChange(snapshot);
    checkCalls.onChange(snapshot);
    groups.onChange(snapshot);
    transactions.onChange(snapshot);
  }

  /** Call it once the partitions have resigned, so that no wait is left. */
  @Override
  public void close() {
    transactions.close();
    groups.close();
    markerCalls.close();
    checkCalls.close();
    Threads.finish(threads);
  }
}
