package dev.odradek.server.simulation;

import dev.odradek.metadata.cluster.Leadership;
import dev.odradek.metadata.cluster.Placement;
import dev.odradek.protocol.message.AlterPartitionReassignmentsRequest;
import dev.odradek.protocol.message.ApiKey;
import dev.odradek.protocol.wire.Message;
import dev.odradek.server.simulation.Timeline.Life;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;

/**
 * Brings the faults. It keeps to what the promise covers: fewer replicas than min.insync.replicas
 * have lost records and not yet got them back. Any number may be killed, paused or cut off.
 */
final class Nemesis {
  private enum Fault {
    KILL,
    KILL_ALL,
    POWER_CUT,
    NEW_DISK,
    STOP,
    PAUSE,
    CUT_LINK,
    ISOLATION,
    STORE_AWAY,
    EXPIRY,
    MOVE,
    QUICK_HAND_OVERS,
    DELETE_RECORDS
  }

  private final Site site;
  private final Timeline timeline;
  private final List<Clients> clients;
  private final int paceMs;
  private Host wounded;

  Nemesis(Site site, List<Clients> clients) {
    this.site = site;
    this.clients = clients;
    timeline = site.timeline;
    paceMs = timeline.anyOf(List.of(150, 400, 1000));
  }

  void strike() {
    if (!site.areFaultsOn) {
      return;
    }
    Host host = timeline.oneIn(3) ? anyLeader() : timeline.anyOf(site.hosts);
    long forMs = timeline.random.nextInt(timeline.random.nextBoolean() ? 100 : 1500);
    Fault fault = timeline.anyOf(List.of(Fault.values()));
    if ((fault == Fault.POWER_CUT || fault == Fault.NEW_DISK) && !mayLoseRecords(host)) {
      fault = Fault.KILL;
    }
    timeline.note(fault + " at broker " + host.id + " for " + forMs + " ms");
    switch (fault) {
      case KILL -> crash(host, Host::kill, forMs);
      case KILL_ALL ->
          site.hosts.forEach(each -> crash(each, Host::kill, timeline.random.nextInt(500)));
      case POWER_CUT -> crash(host, Host::cutPower, forMs);
      case NEW_DISK -> crash(host, Host::replaceDisk, forMs);
      case STOP -> host.stop(forMs);
      case PAUSE -> pause(host.life(), forMs);
      case CUT_LINK -> cut(host, timeline.anyOf(site.hosts), forMs);
      case ISOLATION -> {
        site.hosts.forEach(other -> cut(host, other, forMs));
        host.store().disconnectFor(timeline.random.nextBoolean() ? forMs : 0);
      }
      case STORE_AWAY ->
          (timeline.oneIn(3) ? site.hosts : List.of(host))
              .forEach(each -> each.store().disconnectFor(forMs));
      case EXPIRY -> host.store().close();
      case MOVE -> move(host);
      case QUICK_HAND_OVERS ->
          handOver(timeline.random.nextInt(Site.PARTITIONS), 1 + timeline.random.nextInt(4));
      case DELETE_RECORDS -> timeline.anyOf(clients).deleteOldRecords();
    }
    timeline.world.schedule(timeline.random.nextInt(2 * paceMs), this::strike);
  }

  private Host anyLeader() {
    return site.host(Math.max(1, timeline.anyOf(site.partitions()).leadership().leader()));
  }

  private boolean mayLoseRecords(Host host) {
    boolean isAllowed =
        site.minIsr > 1 && (wounded == null || wounded.equals(host) || hasRecovered(wounded));
    wounded = isAllowed ? host : wounded;
    return isAllowed;
  }

  private boolean hasRecovered(Host host) {
    return host.isServing()
        && site.truth().topics().values().stream()
            .flatMap(topic -> topic.partitions().stream())
            .allMatch(
                each ->
                    !each.replicas().contains(host.id)
                        || each.leadership().isr().contains(host.id));
  }

  private void crash(Host host, Consumer<Host> how, long downMs) {
    how.accept(host);
    timeline.world.schedule(downMs, host::start);
  }

  private void pause(Life life, long forMs) {
    life.setPaused(true);
    timeline.world.schedule(forMs, () -> life.setPaused(false));
  }

  private void cut(Host one, Host other, long forMs) {
    if (!one.equals(other)) {
      Set<Integer> link = Set.of(one.id, other.id);
      site.cutLinks.add(link);
      timeline.world.schedule(forMs, () -> site.cutLinks.remove(link));
    }
  }

  /** As elections by an operator would, faster than the replicas can follow. */
  private void handOver(int partition, int times) {
    Placement now = site.partitions().get(partition);
    Leadership from = now.leadership();
    if (times > 0 && from.hasLeader()) {
      site.change(
          now,
          new Leadership(
              timeline.anyOf(from.isr()),
              from.epoch() + 1,
              from.isr(),
              from.elr(),
              from.lastKnown()));
      timeline.world.schedule(timeline.random.nextInt(15), () -> handOver(partition, times - 1));
    }
  }

  private void move(Host asked) {
    List<Integer> brokers = new ArrayList<>(site.hosts.stream().map(host -> host.id).toList());
    Collections.shuffle(brokers, timeline.random);
    var partition =
        new AlterPartitionReassignmentsRequest.ReassignablePartition()
            .partitionIndex(timeline.random.nextInt(Site.PARTITIONS))
            .replicas(
                timeline.oneIn(5)
                    ? null
                    : brokers.subList(0, timeline.oneIn(4) ? 2 : Site.REPLICAS));
    var request =
        new AlterPartitionReassignmentsRequest()
            .topics(
                List.of(
                    new AlterPartitionReassignmentsRequest.ReassignableTopic()
                        .name(Site.TOPIC)
                        .partitions(List.of(partition))));
    site.call(
        asked.id, ApiKey.ALTER_PARTITION_REASSIGNMENTS, request, Message.class, response -> {});
  }
}
