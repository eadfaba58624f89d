package dev.odradek.integration.process;

import static dev.odradek.protocol.ErrorCode.NONE;
import static dev.odradek.protocol.ErrorCode.POLICY_VIOLATION;
import static org.assertj.core.api.Assertions.assertThat;

import dev.odradek.compat.ChildProcess;
import dev.odradek.compat.WireClassicMember;
import dev.odradek.compat.WireTopic;
import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.message.ListGroupsRequest;
import dev.odradek.protocol.message.ListGroupsResponse;
import dev.odradek.protocol.message.OffsetCommitRequest.OffsetCommitRequestPartition;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tests a broker process whose clients commit offsets for more groups than fit in its heap. */
class ManyGroupsTest extends ProcessTestBase {
  private static final int PARTITIONS = 1000;

  private ChildProcess serveWithHeap(String size) {
    ProcessBuilder command = command("odradek --port 0");
    command.environment().put("KAFKA_HEAP_OPTS", "-Xmx" + size);
    return serve(command);
  }

  private static ErrorCode commitAll(WireTopic topic, String groupId) {
    var commits =
        IntStream.range(0, PARTITIONS)
            .mapToObj(
                index ->
                    new OffsetCommitRequestPartition().partitionIndex(index).committedOffset(42))
            .toArray(OffsetCommitRequestPartition[]::new);
    var member = new WireClassicMember(topic.wire(), groupId);
    return member.commit(member.commitRequest(topic, commits), 9);
  }

  @ParameterizedTest
  @CsvSource({"128m, 1000", "512m, 4500"})
  void groupsAreRejectedBeforeTheHeapIsFullAndThoseThatFitSurviveARestart(
      String heap, int leastGroups) {
    ChildProcess broker = serveWithHeap(heap);
    WireTopic orders = newTopic(PARTITIONS);
    newMember();

    int groups = 0;
    while (commitAll(orders, "group-" + groups) == NONE) {
      groups++;
    }
    assertThat(groups).isGreaterThanOrEqualTo(leastGroups);
    assertThat(broker.output()).contains("raise -Xmx");
    broker.process().destroy();
    broker.exitCode();

    broker = serveWithHeap(heap);
    WireTopic restarted = orders.over(connect());
    eventually()
        .until(
            () ->
                restarted
                        .wire()
                        .send(new ListGroupsRequest())
                        .receive(ListGroupsResponse.class)
                        .errorCode()
                    == NONE);
    for (int number = 0; number < groups; number++) {
      assertThat(
              new WireClassicMember(restarted.wire(), "group-" + number)
                  .committed(restarted, 7)
                  .committedOffset())
          .isEqualTo(42);
    }
    assertThat(commitAll(restarted, "group-0")).isEqualTo(NONE);
    assertThat(commitAll(restarted, "one-more")).isEqualTo(POLICY_VIOLATION);
    assertThat(restarted.append("a").values()).containsExactly("a");
    assertThat(broker.output()).doesNotContain("OutOfMemory", "ERROR");
  }
}
