package dev.odradek.coordinator.group;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import dev.odradek.metadata.cluster.ClusterSnapshot;
import dev.odradek.protocol.TopicPartition;
import dev.odradek.protocol.Uuid;
import dev.odradek.protocol.message.OffsetCommitValue;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;

class OffsetTableTest {
  @Test
  void itBehavesLikeAHashMapAndItsSizeReturnsToZero() {
    var random = new Random(1);
    var table = new OffsetTable(() -> ClusterSnapshot.empty(""));
    Map<TopicPartition, OffsetCommitValue> expected = new HashMap<>();

    for (int change = 0; change < 5000; change++) {
      var partition = new TopicPartition("topic-" + random.nextInt(3), random.nextInt(20));
      OffsetCommitValue commit = random.nextInt(3) == 0 ? null : randomCommit(random);
      table.set(partition, commit);
      expected.compute(partition, (same, earlier) -> commit);
      if (random.nextInt(10) == 0) {
        table.trim();
        assertThat(fieldsOf(table)).isEqualTo(fieldsOf(expected));
      }
      assertThat(fieldsOf(table.get(partition))).isEqualTo(fieldsOf(commit));
    }

    List.copyOf(expected.keySet()).forEach(partition -> table.set(partition, null));
    assertThat(table).isEmpty();
    assertThat(table.sizeBytes()).isZero();
  }

  private static OffsetCommitValue randomCommit(Random random) {
    return new OffsetCommitValue()
        .offset(random.nextLong())
        .leaderEpoch(random.nextInt())
        .commitTimestamp(random.nextLong())
        .metadata(random.nextInt(5) == 0 ? "x".repeat(random.nextInt(9)) : "")
        .expireTimestamp(random.nextInt(10) == 0 ? random.nextInt(1000) : -1)
        .topicId(new Uuid(1, random.nextInt(10) == 0 ? 2 : 1));
  }

  private static Map<TopicPartition, List<Object>> fieldsOf(
      Map<TopicPartition, OffsetCommitValue> commits) {
    return commits.entrySet().stream()
        .collect(toMap(Map.Entry::getKey, each -> fieldsOf(each.getValue())));
  }

  private static List<Object> fieldsOf(OffsetCommitValue commit) {
    return commit == null
        ? List.of()
        : List.of(
            commit.offset(),
            commit.leaderEpoch(),
            commit.commitTimestamp(),
            commit.metadata(),
            commit.expireTimestamp(),
            commit.topicId());
  }
}
