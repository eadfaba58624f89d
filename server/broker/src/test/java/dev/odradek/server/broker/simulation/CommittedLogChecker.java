package dev.odradek.server.broker.simulation;

import static dev.odradek.protocol.ErrorCode.NONE;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.odradek.log.LogView;
import dev.odradek.log.PartitionLog;
import dev.odradek.metadata.cluster.PartitionRegistration;
import dev.odradek.protocol.TopicPartition;
import dev.odradek.protocol.record.BatchView;
import dev.odradek.protocol.record.RecordReader;
import dev.odradek.replica.Partition;
import dev.odradek.server.broker.simulation.EventScheduler.Incarnation;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;

/**
 * Remembers every record that was ever committed to one partition, and checks the cluster against
 * that.
 */
final class CommittedLogChecker {
  private record Entry(String value, int epoch) {}

  final TopicPartition name;
  private final SimulatedCluster cluster;
  private final List<Entry> committed = new ArrayList<>();
  private final Set<String> idempotentValues = new HashSet<>();
  private final Map<Integer, Incarnation> leaders = new HashMap<>();
  private final Map<Partition, Long> checkedUntil = new HashMap<>();

  CommittedLogChecker(SimulatedCluster cluster, int index) {
    this.cluster = cluster;
    name = new TopicPartition(SimulatedCluster.TOPIC, index);
  }

  int size() {
    return committed.size();
  }

  /**
   * Checks every replica. A record counts as committed once it is below any replica's high
   * watermark.
   */
  void audit() {
    for (SimulatedHost host : cluster.hosts) {
      Partition replica = host.replicaOf(name);
      if (replica != null) {
        watch(host, replica);
        checkSoleLeader(host, replica);
        checkCommitted(host, replica.log().view(), replica);
      }
    }
    PartitionRegistration partitionRegistration =
        cluster.storedMetadata().partition(name.topic(), name.partition());
    for (SimulatedHost host : cluster.hosts) {
      Partition replica = host.replicaOf(name);
      if (replica != null
          && (partitionRegistration.leaderAndIsr().isInIsrOrElr(host.id)
              || partitionRegistration.leaderAndIsr().leader() == host.id)) {
        checkHoldsAll(host, replica.log(), partitionRegistration);
      }
    }
  }

  /**
   * Checks a replica on each change too, because it may commit records and be removed within one
   * step.
   */
  private void watch(SimulatedHost host, Partition replica) {
    if (checkedUntil.putIfAbsent(replica, 0L) == null) {
      Incarnation incarnation = host.incarnation();
      replica
          .changeListeners()
          .add(
              () ->
                  cluster.scheduler.verify(
                      incarnation, () -> checkCommitted(host, replica.log().view(), replica)));
    }
  }

  private void checkSoleLeader(SimulatedHost host, Partition replica) {
    if (replica.checkLeader(Partition.ANY_EPOCH) == NONE) {
      Incarnation first =
          leaders.computeIfAbsent(replica.leaderEpoch(), epoch -> host.incarnation());
      check(
          first.equals(host.incarnation()),
          "two processes have led in epoch %d: brokers %d and %d",
          replica.leaderEpoch(),
          first.brokerId,
          host.id);
    }
  }

  private void checkCommitted(SimulatedHost host, LogView view, Partition replica) {
    long from = checkedUntil.getOrDefault(replica, 0L);
    check(
        view.highWatermark() >= from,
        "broker %d has cut its committed records from %d to %d",
        host.id,
        from,
        view.highWatermark());
    if (view.highWatermark() > from) {
      checkedUntil.put(replica, view.highWatermark());
      forEachRecord(
          view,
          Math.max(from, view.logStartOffset()),
          view.highWatermark(),
          (offset, entry) -> {
            check(
                replica.log().epochForOffset(offset) == entry.epoch(),
                "broker %d has the wrong epoch on record for %s",
                host.id,
                entry);
            if (offset == committed.size()) {
              check(
                  !entry.value().startsWith("idempotent") || idempotentValues.add(entry.value()),
                  "%s is committed twice",
                  entry);
              committed.add(entry);
            }
            check(
                offset < committed.size() && entry.equals(committed.get((int) (long) offset)),
                "broker %d has %s as committed at offset %d, which is not",
                host.id,
                entry,
                offset);
          });
    }
  }

  /**
   * Checking the last record is enough, because two logs with the same leader epoch at an offset
   * are equal up to there.
   */
  private void checkHoldsAll(
      SimulatedHost host, PartitionLog log, PartitionRegistration partitionRegistration) {
    int last = committed.size() - 1;
    LogView view = log.view();
    check(
        last < view.logStartOffset()
            || (last < view.logEndOffset()
                && log.epochForOffset(last) == committed.get(last).epoch()),
        "broker %d can be elected in %s, but lacks the committed record %d",
        host.id,
        partitionRegistration,
        last);
  }

  /**
   * Checks that a record that was acknowledged to a producer, or returned to a consumer, is
   * committed.
   */
  void checkSeen(String by, long offset, String value) {
    check(
        offset < committed.size() && committed.get((int) offset).value().equals(value),
        "%s has %s at offset %d, which is not committed",
        by,
        value,
        offset);
  }

  /** Returns true if all replicas are in sync and hold exactly the committed records. */
  boolean isSettled() {
    PartitionRegistration partitionRegistration =
        cluster.storedMetadata().partition(name.topic(), name.partition());
    return !partitionRegistration.isReassigning()
        && partitionRegistration.leaderAndIsr().isr().containsAll(partitionRegistration.replicas())
        && cluster.hosts.stream()
            .allMatch(
                host -> {
                  Partition replica = host.replicaOf(name);
                  return partitionRegistration.replicas().contains(host.id)
                      ? replica != null
                          && replica.log().view().highWatermark() == size()
                          && replica.log().view().logEndOffset() == size()
                      : replica == null;
                });
  }

  /**
   * Forgets who led in each epoch, because restored metadata reuses the leader epochs in which
   * nothing was written.
   */
  void forgetLeaders() {
    leaders.clear();
  }

  /** Reads every replica once more from its start, in case what was checked has since changed. */
  void auditFromStart() {
    checkedUntil.replaceAll((replica, offset) -> 0L);
    audit();
  }

  private static void forEachRecord(
      LogView view, long from, long until, BiConsumer<Long, Entry> action) {
    try {
      view.scan(
          from,
          at -> {
            BatchView batch = at.load();
            try (var records = new RecordReader(batch)) {
              while (records.next()) {
                if (records.offset() >= from && records.offset() < until) {
                  action.accept(
                      records.offset(),
                      new Entry(new String(records.value(), UTF_8), batch.leaderEpoch()));
                }
              }
            }
            return batch.lastOffset() + 1 < until;
          });
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @SuppressWarnings("AnnotateFormatMethod") // The annotation is not among the dependencies.
  private void check(boolean holds, String format, Object... values) {
    if (!holds) {
      throw new AssertionError(name + ": " + format.formatted(values));
    }
  }
}
