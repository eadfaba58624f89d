package dev.odradek.compat.wire;

import static dev.odradek.compat.WireShareMember.acquired;
import static dev.odradek.protocol.ErrorCode.NONE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.odradek.compat.DiffersFromKafka;
import dev.odradek.compat.ShareGroupTestBase;
import dev.odradek.compat.WireShareMember;
import dev.odradek.compat.WireTopic;
import dev.odradek.protocol.message.ShareFetchRequest;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** A partition with a backlog fills every response, and must not harm the session's others. */
class ShareFetchOrderTest extends ShareGroupTestBase {
  private static ShareFetchRequest fetchOfBoth(WireShareMember member) {
    ShareFetchRequest request = member.fetchRequest(1);
    request
        .topics()
        .get(0)
        .partitions(
            List.of(
                new ShareFetchRequest.FetchPartition(),
                new ShareFetchRequest.FetchPartition().partitionIndex(1)));
    return request;
  }

  @Test
  void aPartitionStartsAtItsFirstFetchEvenIfAnotherFillsTheResponse() {
    WireTopic orders = newTopic(2);
    var member = join(orders);
    member.send(member.fetchRequest(1).maxWaitMs(300));
    member.fetch(1);
    orders.append("backlog");
    assertThat(acquired(member.send(fetchOfBoth(member).maxWaitMs(30_000)))).isEqualTo("0-0#1");

    orders.produce(batchOf(1), batchOf(1));

    List<String> ranges = new ArrayList<>();
    eventually()
        .untilAsserted(
            () -> {
              ranges.add(acquired(member.send(fetchOfBoth(member))));
              assertThat(ranges).contains("1-1#1", "0-0#1");
            });
  }

  @Test
  @DiffersFromKafka
  void partitionsTakeTurnsEvenIfAnAcknowledgementFollowsEachFetch() {
    configure(EARLIEST);
    WireTopic orders = newTopic(2);
    var member = join(orders);
    member.send(fetchOfBoth(member).maxWaitMs(300));
    orders.produce(batchOf(10), batchOf(10));

    List<Integer> served = new ArrayList<>();
    for (int i = 0; i < 10; i++) {
      member.send(fetchOfBoth(member).maxWaitMs(30_000)).responses().stream()
          .flatMap(each -> each.partitions().stream())
          .forEach(each -> served.add(each.partitionIndex()));
      assertThat(member.send(member.acknowledgeRequest()).errorCode()).isEqualTo(NONE);
    }

    assertThat(served).contains(0, 1);
  }
}
