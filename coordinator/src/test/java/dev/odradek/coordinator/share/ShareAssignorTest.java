package dev.odradek.coordinator.share;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;

import dev.odradek.coordinator.assign.PartitionId;
import dev.odradek.protocol.Uuid;
import dev.odradek.protocol.message.ShareGroupMemberMetadataValue;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ShareAssignorTest {
  private static final Uuid TOPIC = Uuid.random();

  private final List<ShareGroupMember> members = new ArrayList<>();

  private void add(String... topics) {
    var member = new ShareGroupMember("m" + members.size());
    member.metadata = new ShareGroupMemberMetadataValue().subscribedTopicNames(List.of(topics));
    members.add(member);
  }

  /** Assigns, and returns how many partitions the members have gained. */
  private long assign(int partitions) {
    var targets =
        ShareAssignor.assign(
            members,
            name ->
                IntStream.range(0, name.equals("orders") ? partitions : 0)
                    .mapToObj(index -> new PartitionId(TOPIC, index))
                    .toList());
    long gained =
        members.stream()
            .flatMap(
                member ->
                    targets.get(member).stream().filter(each -> !member.target.contains(each)))
            .count();
    targets.forEach((member, target) -> member.target = target);
    return gained;
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 5, 12})
  void everyMemberAndPartitionIsUsedEvenlyAndOnlyANewcomerGains(int partitions) {
    for (int count = 1; count <= 15; count++) {
      add("orders");

      long gained = assign(partitions);

      assertThat(gained).isEqualTo(members.get(count - 1).target.size());
      var perMember = members.stream().mapToInt(member -> member.target.size()).summaryStatistics();
      var perPartition =
          members.stream()
              .flatMap(member -> member.target.stream())
              .collect(groupingBy(each -> each, counting()));
      assertThat(perMember.getMin()).isPositive().isGreaterThanOrEqualTo(perMember.getMax() - 1);
      assertThat(perMember.getSum()).isEqualTo(Math.max(count, partitions));
      assertThat(perPartition).hasSize(partitions);
      assertThat(Collections.max(perPartition.values()) - Collections.min(perPartition.values()))
          .isLessThan(2);
      assertThat(assign(partitions)).isZero();
    }
  }

  @Test
  void aMemberGetsOnlyItsOwnTopics() {
    add("orders", "missing");
    add("missing");

    assign(3);

    assertThat(members).extracting(member -> member.target.size()).containsExactly(3, 0);
  }
}
