package dev.odradek.assurance.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.odradek.compat.BrokerTestBase;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ListShareGroupOffsetsSpec;
import org.apache.kafka.clients.consumer.AcknowledgeType;
import org.apache.kafka.clients.consumer.AcknowledgementCommitCallback;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicIdPartition;

/**
 * Decides how the members of one share group acknowledge the records of a {@link SequenceWorkload},
 * and checks what they are delivered.
 *
 * <p>A leader that has just been replaced can still hand out a record that is then accepted at its
 * successor. Such a stale copy cannot be accepted again, which tells it from a forgotten accept.
 */
final class ShareAudit {
  private static final int DELIVERY_LIMIT = 10;

  /** The configs that the group needs, so that it misses no record and archives none. */
  static final Map<String, String> GROUP_CONFIGS =
      Map.of(
          "share.auto.offset.reset",
          "earliest",
          "share.delivery.count.limit",
          String.valueOf(DELIVERY_LIMIT));

  private static final int RELEASE_ONE_IN = 50;

  private record Position(int partition, long offset) {}

  private final String group;
  private final Set<Position> released = new HashSet<>();
  private final Set<Position> accepted = new HashSet<>();
  private final Set<Position> confirmed = new HashSet<>();
  private final List<String> violations = new ArrayList<>();
  private Set<Position> confirmedBeforeKill = Set.of();

  ShareAudit(String group) {
    this.group = group;
  }

  String group() {
    return group;
  }

  /**
   * Notes a delivery, and returns its acknowledgement. A few records are released at first, so that
   * the stored state has gaps.
   */
  synchronized AcknowledgeType onDelivery(ConsumerRecord<String, String> record) {
    var position = new Position(record.partition(), record.offset());
    if (!record.value().startsWith(record.offset() + " ")) {
      violations.add("%s has the value %.20s".formatted(position, record.value()));
    }
    if (confirmedBeforeKill.contains(position)) {
      violations.add(position + " was delivered after its accept had been confirmed");
    }
    if (record.deliveryCount().orElseThrow() >= DELIVERY_LIMIT) {
      violations.add(position + " has reached the delivery limit, and may be archived");
    }
    if (record.offset() % RELEASE_ONE_IN == 0 && released.add(position)) {
      return AcknowledgeType.RELEASE;
    }
    accepted.add(position);
    return AcknowledgeType.ACCEPT;
  }

  /**
   * Returns the callback for the outcome of acknowledgements. An outcome does not name its type, so
   * those of the records that were once released are left out.
   */
  AcknowledgementCommitCallback callback() {
    return (offsets, failure) -> {
      if (failure == null) {
        offsets.forEach(this::onConfirmed);
      }
    };
  }

  private synchronized void onConfirmed(TopicIdPartition partition, Set<Long> offsets) {
    for (long offset : offsets) {
      var position = new Position(partition.partition(), offset);
      if (!released.contains(position) && !confirmed.add(position)) {
        violations.add(position + " was accepted twice");
      }
    }
  }

  /**
   * Makes any later delivery of a record that is confirmed by now a violation. No broker may still
   * take itself for a leader that it is not.
   */
  synchronized void beforeKill() {
    confirmedBeforeKill = new HashSet<>(confirmed);
  }

  synchronized boolean hasDeliveries() {
    return !accepted.isEmpty() || !released.isEmpty();
  }

  private synchronized int confirmedCount() {
    assertThat(violations.stream().limit(10)).as("the violations in %s", group).isEmpty();
    return confirmed.size();
  }

  /** Waits until a further accept is confirmed, and checks everything seen so far. */
  void assertProgress(Runnable assertMembersRun) {
    int before = confirmedCount();
    BrokerTestBase.eventually()
        .alias("a confirmed accept in " + group)
        .until(
            () -> {
              assertMembersRun.run();
              return confirmedCount() > before;
            });
  }

  /**
   * Waits until the group has no lag, and checks that each record was accepted. The start offsets
   * would not do, because Apache Kafka shows them one acknowledgement behind.
   */
  void finish(Admin admin, long perPartition) {
    BrokerTestBase.eventually()
        .ignoreExceptions()
        .untilAsserted(
            () ->
                assertThat(
                        admin
                            .listShareGroupOffsets(Map.of(group, new ListShareGroupOffsetsSpec()))
                            .partitionsToOffsetInfo(group)
                            .get()
                            .values())
                    .as("the lags of %s", group)
                    .extracting(each -> each.lag().orElse(-1L))
                    .hasSize(SequenceWorkload.PARTITIONS)
                    .containsOnly(0L));
    synchronized (this) {
      assertThat((long) accepted.size())
          .as("the records that %s has accepted", group)
          .isEqualTo(perPartition * SequenceWorkload.PARTITIONS);
      System.out.printf(
          "%s accepted %,d records, and %,d accepts were audited%n",
          group, accepted.size(), confirmedCount());
    }
  }
}
