package dev.odradek.server.broker.simulation;

import dev.odradek.metadata.cluster.LeaderAndIsr;
import dev.odradek.metadata.cluster.PartitionRegistration;
import dev.odradek.metadata.cluster.Topic;
import dev.odradek.protocol.message.AlterPartitionReassignmentsRequest;
import dev.odradek.protocol.message.ApiKey;
import dev.odradek.protocol.wire.Message;
import dev.odradek.server.broker.simulation.EventScheduler.Incarnation;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.ToIntFunction;

/**
 * Injects random faults, within what replication guarantees to survive. Only one broker at a time
 * has lost records and not yet got them back, and it loses its disk only if min.insync.replicas is
 * 2. Any number may be killed, paused or isolated.
 */
final class FaultInjector {
  private enum Fault {
    KILL,
    KILL_ALL,
    POWER_CUT,
    FAILED_FSYNC,
    NEW_DISK,
    STOP,
    POWER_CUT_AT_LAST_REPLICA,
    PAUSE,
    BLOCKED_PAIR,
    ISOLATION,
    STORE_OUTAGE,
    SLOW_STORE,
    SESSION_EXPIRY,
    REASSIGNMENT,
    RAPID_LEADER_CHANGES,
    DELETE_RECORDS,
    BURST
  }

  private static final Set<Fault> LOSSES =
      Set.of(Fault.POWER_CUT, Fault.FAILED_FSYNC, Fault.NEW_DISK, Fault.POWER_CUT_AT_LAST_REPLICA);

  private final SimulatedCluster cluster;
  private final EventScheduler scheduler;
  private final List<PartitionClients> clients;
  private final int paceMs;
  private SimulatedHost hostWithLoss;

  FaultInjector(SimulatedCluster cluster, List<PartitionClients> clients) {
    this.cluster = cluster;
    this.clients = clients;
    scheduler = cluster.scheduler;
    paceMs = scheduler.anyOf(List.of(150, 400, 1000));
  }

  void injectNext() {
    if (!cluster.areFaultsOn) {
      return;
    }
    SimulatedHost host = scheduler.oneIn(3) ? anyLeader() : scheduler.anyOf(cluster.hosts);
    long forMs = scheduler.random.nextInt(scheduler.random.nextBoolean() ? 100 : 1500);
    Fault fault = scheduler.anyOf(List.of(Fault.values()));
    if ((fault == Fault.NEW_DISK && cluster.minIsr < 2)
        || (LOSSES.contains(fault) && !mayLoseRecords(host))) {
      fault = Fault.KILL;
    }
    scheduler.note(fault + " at broker " + host.id + " for " + forMs + " ms");
    switch (fault) {
      case KILL -> crash(host, SimulatedHost::kill, forMs);
      case KILL_ALL ->
          cluster.hosts.forEach(
              each -> crash(each, SimulatedHost::kill, scheduler.random.nextInt(500)));
      case POWER_CUT -> crash(host, SimulatedHost::cutPower, forMs);
      case NEW_DISK -> crash(host, SimulatedHost::replaceDisk, forMs);
      case FAILED_FSYNC -> host.failAnFsync();
      case STOP -> host.stop(forMs);
      case POWER_CUT_AT_LAST_REPLICA -> stopOthersAndCutPower(host, forMs);
      case PAUSE -> pause(host.incarnation(), forMs);
      case BLOCKED_PAIR -> blockTraffic(host, scheduler.anyOf(cluster.hosts), forMs);
      case ISOLATION -> {
        cluster.hosts.forEach(other -> blockTraffic(host, other, forMs));
        host.store().disconnectFor(scheduler.random.nextBoolean() ? forMs : 0);
      }
      case STORE_OUTAGE ->
          (scheduler.oneIn(3) ? cluster.hosts : List.of(host))
              .forEach(each -> each.store().disconnectFor(forMs));
      case SLOW_STORE -> {
        host.store().slowDownFor(forMs);
        if (cluster.storedMetadata().topic(Topic.CONSUMER_OFFSETS) != null) {
          writeLeader(
              // This rewrites the state, as an ISR change would.
              Topic.CONSUMER_OFFSETS, 0, LeaderAndIsr::leader);
          cluster.later(500, () -> writeLeader(Topic.CONSUMER_OFFSETS, 0, current -> host.id));
        }
      }
      case BURST -> scheduler.anyOf(clients).pipeline(forMs / 10, error -> {});
      case SESSION_EXPIRY -> host.store().close();
      case REASSIGNMENT -> reassign(host);
      case RAPID_LEADER_CHANGES ->
          changeLeader(
              scheduler.random.nextInt(SimulatedCluster.PARTITIONS),
              1 + scheduler.random.nextInt(4));
      case DELETE_RECORDS -> scheduler.anyOf(clients).deleteOldRecords();
    }
    scheduler.world.schedule(scheduler.random.nextInt(2 * paceMs), this::injectNext);
  }

  private SimulatedHost anyLeader() {
    return cluster.host(Math.max(1, scheduler.anyOf(cluster.partitions()).leaderAndIsr().leader()));
  }

  private boolean mayLoseRecords(SimulatedHost host) {
    boolean isAllowed =
        hostWithLoss == null || hostWithLoss.equals(host) || hasRecovered(hostWithLoss);
    hostWithLoss = isAllowed ? host : hostWithLoss;
    return isAllowed;
  }

  private boolean hasRecovered(SimulatedHost host) {
    return host.isServing()
        && host.hasHealthyDisk()
        && cluster.storedMetadata().topics().values().stream()
            .flatMap(topic -> topic.partitions().stream())
            .allMatch(
                each ->
                    !each.replicas().contains(host.id)
                        || each.leaderAndIsr().isr().contains(host.id));
  }

  private void crash(SimulatedHost host, Consumer<SimulatedHost> how, long downMs) {
    how.accept(host);
    scheduler.world.schedule(downMs, host::start);
  }

  private void stopOthersAndCutPower(SimulatedHost last, long downMs) {
    cluster.hosts.stream()
        .filter(other -> !other.equals(last))
        .forEach(other -> other.stop(downMs));
    cluster.later(
        300,
        () -> {
          if (cluster.areFaultsOn && mayLoseRecords(last)) {
            scheduler.note("the power is cut at broker " + last.id);
            crash(last, SimulatedHost::cutPower, scheduler.random.nextInt(100));
          }
        });
  }

  private void pause(Incarnation incarnation, long forMs) {
    incarnation.setPaused(true);
    scheduler.world.schedule(forMs, () -> incarnation.setPaused(false));
  }

  private void blockTraffic(SimulatedHost one, SimulatedHost other, long forMs) {
    if (!one.equals(other)) {
      Set<Integer> connection = Set.of(one.id, other.id);
      cluster.blockedPairs.add(connection);
      scheduler.world.schedule(forMs, () -> cluster.blockedPairs.remove(connection));
    }
  }

  /**
   * Changes the leader several times, as an operator's elections would, faster than the replicas
   * can follow.
   */
  private void changeLeader(int partition, int times) {
    if (times > 0) {
      writeLeader(SimulatedCluster.TOPIC, partition, current -> scheduler.anyOf(current.isr()));
      cluster.later(15, () -> changeLeader(partition, times - 1));
    }
  }

  /**
   * Writes the partition's state with the chosen replica as its leader, if that replica is in the
   * ISR.
   */
  private void writeLeader(String name, int partition, ToIntFunction<LeaderAndIsr> choice) {
    Topic topic = cluster.storedMetadata().topic(name);
    PartitionRegistration current = topic.partition(partition);
    LeaderAndIsr from = current.leaderAndIsr();
    int next = from.hasLeader() ? choice.applyAsInt(from) : LeaderAndIsr.NO_LEADER;
    if (from.isr().contains(next)) {
      int epoch = next == from.leader() ? from.leaderEpoch() : from.leaderEpoch() + 1;
      cluster.writePartitionState(
          topic,
          current,
          new LeaderAndIsr(next, epoch, from.isr(), from.elr(), from.lastKnownElr()));
    }
  }

  private void reassign(SimulatedHost host) {
    List<Integer> brokers = new ArrayList<>(cluster.hosts.stream().map(each -> each.id).toList());
    Collections.shuffle(brokers, scheduler.random);
    var partition =
        new AlterPartitionReassignmentsRequest.ReassignablePartition()
            .partitionIndex(scheduler.random.nextInt(SimulatedCluster.PARTITIONS))
            .replicas(
                scheduler.oneIn(5)
                    ? null
                    : brokers.subList(0, scheduler.oneIn(4) ? 2 : SimulatedCluster.REPLICAS));
    var request =
        new AlterPartitionReassignmentsRequest()
            .topics(
                List.of(
                    new AlterPartitionReassignmentsRequest.ReassignableTopic()
                        .name(SimulatedCluster.TOPIC)
                        .partitions(List.of(partition))));
    cluster.request(
        host.id, ApiKey.ALTER_PARTITION_REASSIGNMENTS, request, Message.class, response -> {});
  }
}
