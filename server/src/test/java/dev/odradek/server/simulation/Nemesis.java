package dev.odradek.server.simulation;

import dev.odradek.metadata.cluster.Leadership;
import dev.odradek.metadata.cluster.Placement;
import dev.odradek.metadata.cluster.Topic;
import dev.odradek.protocol.message.AlterPartitionReassignmentsRequest;
import dev.odradek.protocol.message.ApiKey;
import dev.odradek.protocol.wire.Message;
import dev.odradek.server.simulation.Timeline.Life;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.ToIntFunction;

/**
 * Brings the faults. It keeps to what the promise covers: one replica at a time has lost records
 * and not yet got them back, and it loses its disk only if min.insync.replicas is 2. Any number may
 * be killed, paused or cut off.
 */
final class Nemesis {
  private enum Fault {
    KILL,
    KILL_ALL,
    POWER_CUT,
    FAILED_SYNC,
    NEW_DISK,
    STOP,
    LAST_ONE_STANDING,
    PAUSE,
    CUT_LINK,
    ISOLATION,
    STORE_AWAY,
    SLOW_STORE,
    EXPIRY,
    MOVE,
    QUICK_HAND_OVERS,
    DELETE_RECORDS,
    BURST
  }

  private static final Set<Fault> LOSSES =
      Set.of(Fault.POWER_CUT, Fault.FAILED_SYNC, Fault.NEW_DISK, Fault.LAST_ONE_STANDING);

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
    if ((fault == Fault.NEW_DISK && site.minIsr < 2)
        || (LOSSES.contains(fault) && !mayLoseRecords(host))) {
      fault = Fault.KILL;
    }
    timeline.note(fault + " at broker " + host.id + " for " + forMs + " ms");
    switch (fault) {
      case KILL -> crash(host, Host::kill, forMs);
      case KILL_ALL ->
          site.hosts.forEach(each -> crash(each, Host::kill, timeline.random.nextInt(500)));
      case POWER_CUT -> crash(host, Host::cutPower, forMs);
      case NEW_DISK -> crash(host, Host::replaceDisk, forMs);
      case FAILED_SYNC -> host.failASync();
      case STOP -> host.stop(forMs);
      case LAST_ONE_STANDING -> stopOthersAndCutPower(host, forMs);
      case PAUSE -> pause(host.life(), forMs);
      case CUT_LINK -> cut(host, timeline.anyOf(site.hosts), forMs);
      case ISOLATION -> {
        site.hosts.forEach(other -> cut(host, other, forMs));
        host.store().disconnectFor(timeline.random.nextBoolean() ? forMs : 0);
      }
      case STORE_AWAY ->
          (timeline.oneIn(3) ? site.hosts : List.of(host))
              .forEach(each -> each.store().disconnectFor(forMs));
      case SLOW_STORE -> {
        host.store().slowDownFor(forMs);
        if (site.truth().topic(Topic.CONSUMER_OFFSETS) != null) {
          lead(Topic.CONSUMER_OFFSETS, 0, Leadership::leader); // As a change to the ISR would.
          site.later(500, () -> lead(Topic.CONSUMER_OFFSETS, 0, now -> host.id));
        }
      }
      case BURST -> timeline.anyOf(clients).pipeline(forMs / 10, error -> {});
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
    boolean isAllowed = wounded == null || wounded.equals(host) || hasRecovered(wounded);
    wounded = isAllowed ? host : wounded;
    return isAllowed;
  }

  private boolean hasRecovered(Host host) {
    return host.isServing()
        && host.hasSoundDisk()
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

  private void stopOthersAndCutPower(Host last, long downMs) {
    site.hosts.stream().filter(other -> !other.equals(last)).forEach(other -> other.stop(downMs));
    site.later(
        300,
        () -> {
          if (site.areFaultsOn && mayLoseRecords(last)) {
            timeline.note("the power is cut at broker " + last.id);
            crash(last, Host::cutPower, timeline.random.nextInt(100));
          }
        });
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
    if (times > 0) {
      lead(Site.TOPIC, partition, now -> timeline.anyOf(now.isr()));
      site.later(15, () -> handOver(partition, times - 1));
    }
  }

  /** Writes the partition's state, with the chosen replica as its leader if that is in sync. */
  private void lead(String name, int partition, ToIntFunction<Leadership> choice) {
    Topic topic = site.truth().topic(name);
    Placement now = topic.partition(partition);
    Leadership from = now.leadership();
    int next = from.hasLeader() ? choice.applyAsInt(from) : Leadership.NO_LEADER;
    if (from.isr().contains(next)) {
      int epoch = next == from.leader() ? from.epoch() : from.epoch() + 1;
      site.change(
          topic, now, new Leadership(next, epoch, from.isr(), from.elr(), from.lastKnown()));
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
