package dev.odradek.server.broker;

import static dev.odradek.server.config.BrokerConfigKeys.TRANSACTION_ABORT_TIMED_OUT_TRANSACTION_CLEANUP_INTERVAL_MS;

import dev.odradek.coordinator.GroupCoordinator;
import dev.odradek.coordinator.TransactionContext;
import dev.odradek.coordinator.TransactionCoordinator;
import dev.odradek.coordinator.runtime.CoordinatorContext;
import dev.odradek.metadata.Cluster;
import dev.odradek.metadata.ClusterListener;
import dev.odradek.metadata.admin.ProducerIdManager;
import dev.odradek.metadata.cluster.ClusterSnapshot;
import dev.odradek.platform.Clock;
import dev.odradek.platform.Threads;
import dev.odradek.replica.ReplicaManager;
import dev.odradek.server.api.share.ShareDependencies;
import dev.odradek.server.api.share.ShareService;
import dev.odradek.server.api.transaction.AddPartitionsToTxnVerifier;
import dev.odradek.server.api.transaction.TxnMarkerChannel;
import dev.odradek.server.api.transaction.TxnMarkerWriter;
import dev.odradek.server.api.transaction.TxnPartitionAdder;
import dev.odradek.server.config.BrokerConfig;
import dev.odradek.server.config.BrokerConfigKeys;
import dev.odradek.server.config.DynamicBrokerConfig;
import dev.odradek.server.request.InterBrokerConnectionPool;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;

/**
 * A broker's group, transaction and share coordinators, wired to the partitions that hold their
 * state and to the other brokers.
 */
final class Coordinators implements ClusterListener, AutoCloseable {
  final GroupCoordinator groups;
  final TransactionCoordinator transactions;
  final ShareService shares;
  final ProducerIdManager producerIds;
  final TxnMarkerWriter markerWriter;
  final TxnPartitionAdder partitionAdder;
  final AddPartitionsToTxnVerifier verifier;

  /**
   * Markers and verifications use separate connections. A coordinator holds a verification until
   * the last transaction's markers are written, so a marker must never queue behind one.
   */
  private final InterBrokerConnectionPool markerConnections;

  private final InterBrokerConnectionPool verificationConnections;
  private final ExecutorService transactionThreads;

  Coordinators(
      DynamicBrokerConfig liveConfig,
      BrokerEnvironment environment,
      Cluster cluster,
      ReplicaManager replicas,
      Executor background,
      Executor workers) {
    BrokerConfig config = liveConfig.current();
    Clock clock = environment.clock();
    var context =
        new CoordinatorContext(
            config.nodeId(),
            environment.limits().heapBytes(),
            ReplicatedCoordinatorLog.opener(
                replicas, config.get(BrokerConfigKeys.OFFSETS_COMMIT_TIMEOUT_MS), clock),
            environment.coordinatorClock(),
            background,
            cluster::latestSnapshot);
    markerConnections = newConnectionPool(config, environment, replicas);
    verificationConnections = newConnectionPool(config, environment, replicas);
    transactionThreads = environment.threadPools().open("transactions", 2);
    producerIds = new ProducerIdManager(cluster, config.nodeId(), clock);
    groups = new GroupCoordinator(context, ComponentConfigs.groups(config), workers);
    shares =
        new ShareService(
            new ShareDependencies(
                liveConfig::current,
                cluster,
                replicas,
                groups,
                context,
                () -> ComponentConfigs.autoTopicCreation(liveConfig, cluster, environment.limits()),
                () -> newConnectionPool(config, environment, replicas),
                clock,
                workers));
    markerWriter = new TxnMarkerWriter(replicas, groups);
    transactions =
        new TransactionCoordinator(
            context,
            new TransactionContext(
                new TxnMarkerChannel(cluster, markerWriter, markerConnections),
                producerIds::poll,
                transactionThreads,
                config.get(TRANSACTION_ABORT_TIMED_OUT_TRANSACTION_CLEANUP_INTERVAL_MS)));
    partitionAdder = new TxnPartitionAdder(cluster, transactions);
    verifier =
        new AddPartitionsToTxnVerifier(
            cluster,
            partitionAdder,
            verificationConnections,
            () ->
                liveConfig
                    .current()
                    .get(BrokerConfigKeys.TRANSACTION_PARTITION_VERIFICATION_ENABLE));
  }

  private static InterBrokerConnectionPool newConnectionPool(
      BrokerConfig config, BrokerEnvironment environment, ReplicaManager replicas) {
    return new InterBrokerConnectionPool(
        config.nodeId(),
        config.interBrokerListener(),
        replicas::snapshot,
        environment.interBrokerClient(),
        environment.clock());
  }

  @Override
  public void onChange(ClusterSnapshot snapshot) {
    markerConnections.onChange(snapshot);
    verificationConnections.onChange(snapshot);
    groups.onChange(snapshot);
    transactions.onChange(snapshot);
    shares.onChange(snapshot);
  }

  /**
   * Must be called after the replicas have stopped, so that no coordinator still waits for
   * replication.
   */
  @Override
  public void close() {
    shares.close();
    transactions.close();
    groups.close();
    markerConnections.close();
    verificationConnections.close();
    Threads.shutdownAndAwait(transactionThreads);
  }
}
