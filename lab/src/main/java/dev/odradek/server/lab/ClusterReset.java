package dev.odradek.server.lab;

import static dev.odradek.server.config.BrokerConfigKeys.ADVERTISED_LISTENERS;
import static dev.odradek.server.config.BrokerConfigKeys.LISTENERS;
import static dev.odradek.server.config.BrokerConfigKeys.LISTENER_SECURITY_PROTOCOL_MAP;
import static java.util.Objects.requireNonNull;

import dev.odradek.coordinator.record.GroupRecord;
import dev.odradek.coordinator.transaction.TransactionMetadata;
import dev.odradek.metadata.Cluster;
import dev.odradek.metadata.cluster.ClusterSnapshot;
import dev.odradek.metadata.cluster.ConfigResource;
import dev.odradek.metadata.cluster.Topic;
import dev.odradek.metadata.layout.SettingsBackup;
import dev.odradek.metadata.layout.TopicZNodes;
import dev.odradek.metadata.layout.ZNodePaths;
import dev.odradek.metadata.store.MetadataStore;
import dev.odradek.metadata.store.ReadBatcher;
import dev.odradek.metadata.store.WriteBatcher;
import dev.odradek.metadata.store.ZNodeOp;
import dev.odradek.protocol.TopicPartition;
import dev.odradek.protocol.Uuid;
import dev.odradek.protocol.record.RecordReader;
import dev.odradek.server.lab.reset.Baseline;
import dev.odradek.server.lab.reset.GroupMembership;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;

/**
 * Puts a running test cluster back to how it started. It deletes every topic, the coordinators' own
 * too, and creates the declared ones as the start did. Clients' requests wait meanwhile, so none
 * sees or changes a half-made state. The package {@code reset} has what lets those clients carry
 * on.
 */
final class ClusterReset {
  private static final Duration DRAIN_TIMEOUT = Duration.ofSeconds(5);

  /** Test containers set these at run time, to the ports that clients have to use. */
  private static final Set<String> LISTENER_CONFIGS =
      Set.of(LISTENERS.name(), ADVERTISED_LISTENERS.name(), LISTENER_SECURITY_PROTOCOL_MAP.name());

  private final TestClusterEnvironment environment;
  private final TestBrokers brokers;
  private final TestLeaders leaders;
  private final TestTopics topics;
  private final SettingsBackup settingsAtStart;

  /** Call it on the cluster's thread, once the cluster has started. */
  ClusterReset(
      TestClusterEnvironment environment,
      TestBrokers brokers,
      TestLeaders leaders,
      TestTopics topics) {
    this.environment = environment;
    this.brokers = brokers;
    this.leaders = leaders;
    this.topics = topics;
    settingsAtStart = cluster().change((store, snapshot) -> SettingsBackup.read(store)).join();
  }

  private Cluster cluster() {
    return brokers.anyResponsive().components.cluster();
  }

  /** Runs on the cluster's thread. */
  void run(Runnable createDeclaredTopics) {
    environment.clientGate.close();
    try {
      environment.rules.clear();
      brokers.change(() -> brokers.all().forEach(TestBroker::endFaults));
      new Poller(environment.realClock, DRAIN_TIMEOUT)
          .waitWhile(environment.clientGate::hasRequestsInFlight);
      keepOpenClients();
      Baseline last = environment.rewinder.baseline();
      var next =
          new Baseline(
              last.number() + 1,
              Math.max(last.firstLeaderEpoch(), highestLeaderEpoch()) + 1,
              Map.of());
      environment.rewinder.startFrom(next);
      Map<String, Set<String>> shareMembers = environment.dormantClients.shareMembers();
      brokers.change(() -> deleteTopicsAndRestoreSettings(shareMembers.keySet()));
      environment.clock.resetWallClock();
      environment.recordTimes.clear();
      createDeclaredTopics.run();
      if (!shareMembers.isEmpty()) {
        topics.createInternal(List.of(Topic.SHARE_GROUP_STATE));
      }
      environment.shareRewinder.startFor(shareMembers);
      environment.rewinder.startFrom(
          new Baseline(next.number(), next.firstLeaderEpoch(), seededEnds()));
      environment.failedRequests.clear();
    } finally {
      environment.clientGate.open();
    }
  }

  private int highestLeaderEpoch() {
    return brokers.snapshot().topics().values().stream()
        .flatMap(topic -> topic.partitions().stream())
        .mapToInt(each -> each.leaderAndIsr().leaderEpoch())
        .max()
        .orElse(0);
  }

  private void keepOpenClients() {
    Map<String, GroupMembership> groups = new HashMap<>();
    Map<String, TransactionMetadata> transactions = new HashMap<>();
    for (BrokerIncarnation incarnation : brokers.responsive()) {
      incarnation.awaitCoordinators();
      transactions.putAll(incarnation.components.transactions().all());
      incarnation
          .components
          .groups()
          .readAll(
              group -> {
                if (!group.members().isEmpty()) {
                  groups.put(group.members().asListedGroup().groupId(), new GroupMembership());
                }
              });
    }
    groups.keySet().stream()
        .map(leaders::partitionForGroup)
        .distinct()
        .forEach(name -> readMembers(name, groups));
    environment.dormantClients.add(groups, transactions);
  }

  private void readMembers(TopicPartition name, Map<String, GroupMembership> groups) {
    ClusterSnapshot snapshot = brokers.snapshot();
    try {
      requireNonNull(leaders.componentsOfLeader(name).replicas().find(name))
          .log()
          .read(
              view -> {
                view.scan(
                    view.logStartOffset(),
                    cursor -> {
                      if (!cursor.header().isTransactional()) {
                        try (var records = new RecordReader(cursor.load())) {
                          while (records.next()) {
                            GroupRecord record =
                                GroupRecord.decode(requireNonNull(records.key()), records.value());
                            GroupMembership members = groups.get(record.groupId());
                            if (members != null) {
                              members.add(record, snapshot);
                            }
                          }
                        }
                      }
                      return true;
                    });
                return view;
              });
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void deleteTopicsAndRestoreSettings(Set<String> openShareGroups) {
    Set<Uuid> deleted = ConcurrentHashMap.newKeySet();
    cluster()
        .change(
            (store, snapshot) -> {
              var writes =
                  new WriteBatcher(
                      store, new ZNodeOp.Check(ZNodePaths.CLUSTER_ID, ZNodeOp.ANY_VERSION));
              snapshot
                  .topics()
                  .values()
                  .forEach(
                      topic -> {
                        deleted.add(topic.id());
                        writes.add(TopicZNodes.markForDeletion(store, topic));
                      });
              writes.add(settingsKeeping(openShareGroups, store).restore(store, LISTENER_CONFIGS));
              return writes.flush();
            })
        .join();
    // A write of delivery state that is still being retried creates its topic anew.
    Predicate<ClusterSnapshot> areAllGone =
        snapshot ->
            snapshot.deletions().isEmpty()
                && deleted.stream().noneMatch(id -> snapshot.topic(id) != null);
    ClusterSnapshot after = cluster().await(areAllGone, Poller.DEFAULT_TIMEOUT.toMillis()).join();
    if (!areAllGone.test(after)) {
      throw new IllegalStateException(
          "The reset could not delete the topics %s and %s."
              .formatted(after.topics().keySet(), after.deletions().keySet()));
    }
  }

  /**
   * A share group's configs say where its consumers start and how they read, as other consumers'
   * own configs do.
   */
  private SettingsBackup settingsKeeping(Set<String> groups, MetadataStore store) {
    if (groups.isEmpty()) {
      return settingsAtStart;
    }
    Set<String> keptPaths = new HashSet<>(Set.of(ZNodePaths.GROUP_CONFIGS));
    groups.forEach(group -> keptPaths.add(ZNodePaths.config(ConfigResource.group(group))));
    Map<String, String> wanted = new HashMap<>(settingsAtStart.dataByPath());
    ReadBatcher.readEach(store, List.copyOf(keptPaths))
        .forEach((path, znode) -> wanted.put(path, znode.data()));
    return new SettingsBackup(wanted);
  }

  private Map<TopicPartition, Long> seededEnds() {
    Map<TopicPartition, Long> ends = new HashMap<>();
    brokers
        .responsive()
        .forEach(
            incarnation ->
                incarnation
                    .components
                    .replicas()
                    .all()
                    .forEach(
                        replica ->
                            ends.merge(
                                replica.name(), replica.log().view().logEndOffset(), Math::max)));
    return ends;
  }
}
