package dev.odradek.compat.wire;

import static dev.odradek.compat.WireShareMember.ACCEPT;
import static dev.odradek.compat.WireShareMember.GAP;
import static dev.odradek.compat.WireShareMember.REJECT;
import static dev.odradek.compat.WireShareMember.RELEASE;
import static dev.odradek.compat.WireShareMember.RENEW;
import static dev.odradek.compat.WireShareMember.acquired;
import static dev.odradek.compat.WireShareMember.withAcknowledgement;
import static dev.odradek.protocol.ErrorCode.INVALID_RECORD_STATE;
import static dev.odradek.protocol.ErrorCode.INVALID_REQUEST;
import static dev.odradek.protocol.ErrorCode.NONE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.odradek.compat.DiffersFromKafka;
import dev.odradek.compat.ShareGroupTestBase;
import dev.odradek.compat.TestBatch;
import dev.odradek.compat.WireTopic;
import dev.odradek.compat.WireTxnProducer;
import dev.odradek.protocol.compression.Compression;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** What a share group's members are given, and what their acknowledgements do. */
class ShareDeliveryTest extends ShareGroupTestBase {
  private WireTopic topicWith(int records, String... groupConfigs) {
    configure(EARLIEST);
    configure(groupConfigs);
    WireTopic orders = newTopic(1);
    assertThat(orders.produce(batchOf(records)).errorCode()).isEqualTo(NONE);
    return orders;
  }

  @Test
  void membersOfOnePartitionGetDifferentRecords() {
    WireTopic orders = topicWith(10);
    var one = join(orders);
    var other = join(orders);

    assertThat(one.acquire(4)).isEqualTo("0-3#1");
    assertThat(other.acquire(100)).isEqualTo("4-9#1");
    assertThat(one.fetch(100)).isEmpty();
  }

  @Test
  void theStartIsFixedAtTheFirstFetchAndNotAtTheJoin() {
    WireTopic orders = newTopic(1);
    var member = join(orders);
    orders.append("before");
    assertThat(acquired(member.send(member.fetchRequest(10).maxWaitMs(300)))).isEmpty();

    orders.append("after");

    assertThat(member.acquire(10)).isEqualTo("1-1#1");
  }

  @Test
  @DiffersFromKafka
  void aConfigThatWasAcknowledgedIsInForceForTheNextFetch() {
    var member = join(newTopic(1).append("early"));
    groupConfigs().set(EARLIEST);

    assertThat(member.acquire(10)).isEqualTo("0-0#1");
  }

  @Test
  void aGroupMayStartAtARecordsAge() {
    configure("share.auto.offset.reset=by_duration:PT1H");
    WireTopic orders = newTopic(1);
    orders.produce(
        TestBatch.at(
            Compression.NONE, System.currentTimeMillis() - Duration.ofHours(2).toMillis()));

    assertThat(join(orders.append("young")).acquire(10)).isEqualTo("1-1#1");
  }

  @Test
  void onlyAReleasedRecordComesBack() {
    var member = join(topicWith(5));
    member.acquire(5);

    assertThat(member.acknowledge(0, 4, ACCEPT, RELEASE, REJECT, GAP, ACCEPT)).isEqualTo(NONE);

    awaitLag(1);
    assertThat(member.acquire(5)).isEqualTo("1-1#2");
    assertThat(member.acknowledge(1, 1, ACCEPT)).isEqualTo(NONE);
    awaitLag(0);
  }

  @Test
  void acknowledgingWhatTheMemberDoesNotHoldChangesNothing() {
    WireTopic orders = topicWith(4);
    var one = join(orders);
    var other = join(orders);
    one.acquire(2);
    other.acquire(2);

    assertThat(one.acknowledge(0, 2, ACCEPT)).isEqualTo(INVALID_RECORD_STATE);
    var inAFetch =
        one.send(withAcknowledgement(one.fetchRequest(1), 3, 3, ACCEPT))
            .responses()
            .get(0)
            .partitions()
            .get(0);
    assertThat(inAFetch.acknowledgeErrorCode()).isEqualTo(INVALID_RECORD_STATE);
    assertThat(inAFetch.errorCode()).isEqualTo(NONE);

    assertThat(one.acknowledge(0, 1, RELEASE)).isEqualTo(NONE);
    assertThat(other.acknowledge(2, 3, ACCEPT)).isEqualTo(NONE);
    assertThat(other.acknowledge(2, 3, ACCEPT)).isEqualTo(INVALID_RECORD_STATE);
    assertThat(other.acquire(10)).isEqualTo("0-1#2");
  }

  @Test
  void malformedAcknowledgementsAreRejected() {
    var member = join(topicWith(3));
    member.acquire(3);

    assertThat(
            List.of(
                member.acknowledge(2, 1, ACCEPT),
                member.acknowledge(0, 2),
                member.acknowledge(0, 2, ACCEPT, ACCEPT),
                member.acknowledge(0, 2, 9)))
        .containsOnly(INVALID_REQUEST);
    assertThat(member.acknowledge(0, 2, ACCEPT)).isEqualTo(NONE);
  }

  @Test
  void aRecordIsArchivedAtTheDeliveryLimit() {
    var member = join(topicWith(1, "share.delivery.count.limit=3"));
    for (int count = 1; count <= 3; count++) {
      assertThat(member.acquire(1)).isEqualTo("0-0#" + count);
      assertThat(member.acknowledge(0, 0, RELEASE)).isEqualTo(NONE);
    }

    awaitLag(0);
    assertThat(member.fetch(1)).isEmpty();
  }

  @Test
  void aBatchThatKeepsComingBackIsSplitSoThatOnlyItsBadRecordIsArchived() {
    var member = join(topicWith(16));
    List<Long> accepted = new ArrayList<>();
    String last = "";
    while (accepted.size() < 15 || last.isEmpty()) {
      var response =
          eventually()
              .until(
                  () -> member.send(member.fetchRequest(16).shareAcquireMode((byte) 0)),
                  each -> !acquired(each).isEmpty());
      var ranges = response.responses().get(0).partitions().get(0).acquiredRecords();
      boolean hasBadRecord =
          ranges.stream().anyMatch(each -> each.firstOffset() <= 5 && each.lastOffset() >= 5);
      for (var range : ranges) {
        assertThat(
                member.acknowledge(
                    range.firstOffset(), range.lastOffset(), hasBadRecord ? RELEASE : ACCEPT))
            .isEqualTo(NONE);
        LongStream.rangeClosed(range.firstOffset(), range.lastOffset())
            .filter(any -> !hasBadRecord)
            .forEach(accepted::add);
        last = hasBadRecord && range.deliveryCount() == 5 ? acquired(response) : last;
      }
    }

    assertThat(last).isEqualTo("5-5#5");
    assertThat(accepted).doesNotHaveDuplicates().doesNotContain(5L);
  }

  @Test
  void onlyTheBatchModePassesTheNumberOfRecords() {
    WireTopic orders = topicWith(10);
    orders.produce(batchOf(10));
    var member = join(orders);

    var whole =
        eventually()
            .until(
                () -> acquired(member.send(member.fetchRequest(3).shareAcquireMode((byte) 0))),
                ranges -> !ranges.isEmpty());

    assertThat(whole).isEqualTo("0-9#1");
    assertThat(member.acquire(3)).isEqualTo("10-12#1");
  }

  @Test
  void renewingKeepsTheRecordAndItsCount() {
    var member = join(topicWith(2));
    member.acquire(1);

    var renewed = member.send(member.acknowledgeRequest(0, 0, RENEW));
    assertThat(renewed.responses().get(0).partitions().get(0).errorCode()).isEqualTo(NONE);
    assertThat(renewed.acquisitionLockTimeoutMs()).isEqualTo(30_000);
    var inAFetch =
        withAcknowledgement(member.fetchRequest(0), 0, 0, RENEW)
            .isRenewAck(true)
            .maxWaitMs(0)
            .minBytes(0)
            .maxBytes(0);
    assertThat(acquired(member.send(inAFetch))).isEmpty();

    assertThat(member.acknowledge(0, 0, RELEASE)).isEqualTo(NONE);
    assertThat(member.acquire(1)).isEqualTo("0-0#2");
    assertThat(
            member
                .send(withAcknowledgement(member.fetchRequest(1), 0, 0, RENEW).isRenewAck(true))
                .errorCode())
        .isEqualTo(INVALID_REQUEST);
  }

  @Test
  void aGroupMayForbidRenewing() {
    var member = join(topicWith(1, "share.renew.acknowledge.enable=false"));
    member.acquire(1);

    assertThat(member.acknowledge(0, 0, RENEW)).isEqualTo(INVALID_RECORD_STATE);
    assertThat(member.acknowledge(0, 0, ACCEPT)).isEqualTo(NONE);
  }

  @Test
  void oneUnfinishedRecordHoldsTheWindowAndItsAcknowledgementWakesAFetch() {
    WireTopic orders = topicWith(100, "share.partition.max.record.locks=100");
    orders.produce(batchOf(5));
    var slow = join(orders);
    var fast = join(orders);
    slow.acquire(1);
    assertThat(fast.acquire(99)).isEqualTo("1-99#1");
    assertThat(fast.acknowledge(1, 99, ACCEPT)).isEqualTo(NONE);
    assertThat(fast.fetch(10)).isEmpty();

    fast.topic.wire().send(fast.fetchRequest(10).maxWaitMs(WireTopic.FOREVER_MS));
    assertThat(slow.acknowledge(0, 0, ACCEPT)).isEqualTo(NONE);

    assertThat(acquired(fast.fetched())).isEqualTo("100-104#1");
  }

  @Test
  @DiffersFromKafka
  void readCommittedPassesOverAbortedRecordsAndWaitsForOpenTransactions() {
    configure(EARLIEST, "share.isolation.level=read_committed");
    WireTopic orders = newTopic(1);
    WireTxnProducer producer = newProducer(true);
    assertThat(producer.write(orders, "aborted").end(false)).isEqualTo(NONE);
    producer.write(orders, "open");
    var member = join(orders);
    assertThat(acquired(member.send(member.fetchRequest(10).maxWaitMs(300)))).isEmpty();

    assertThat(producer.end(true)).isEqualTo(NONE);

    assertThat(member.acquire(1)).isEqualTo("2-2#1");
  }

  @Test
  void readUncommittedGetsOpenTransactions() {
    configure(EARLIEST);
    WireTopic orders = newTopic(1);
    newProducer(true).write(orders, "open");

    assertThat(join(orders).acquire(10)).isEqualTo("0-0#1");
  }

  @Test
  void theStartFollowsDeletedRecords() {
    WireTopic orders = topicWith(3).append("3", "4");
    var member = join(orders);
    member.acquire(3);
    assertThat(member.acknowledge(0, 2, RELEASE, ACCEPT, RELEASE)).isEqualTo(NONE);

    assertThat(orders.deleteRecordsBefore(4, 2).errorCode()).isEqualTo(NONE);

    assertThat(member.acquire(10)).isEqualTo("4-4#1");
  }
}
