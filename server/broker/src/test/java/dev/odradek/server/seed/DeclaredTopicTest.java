package dev.odradek.server.seed;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.odradek.metadata.admin.TopicSpec;
import java.util.TreeMap;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DeclaredTopicTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "a | a -1 -1 {}",
        "a : 3 | a 3 -1 {}",
        "a:3:2 | a 3 2 {}",
        "a:retention.ms=-1 | a -1 -1 {retention.ms=-1}",
        "a:3:cleanup.policy=compact,delete:segment.ms = 5 | a 3 -1 {cleanup.policy=compact,delete, segment.ms=5}",
        "a:leader.replication.throttled.replicas=0:1,1:2:segment.ms=5 | a -1 -1 {leader.replication.throttled.replicas=0:1,1:2, segment.ms=5}"
      })
  void aDeclarationGivesItsParts(String declaration, String expected) {
    TopicSpec spec = DeclaredTopic.parse(declaration).spec();

    assertThat(
            "%s %d %d %s"
                .formatted(
                    spec.name(),
                    spec.partitions(),
                    spec.replicationFactor(),
                    new TreeMap<>(spec.configs())))
        .isEqualTo(expected);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "a:3:1:compact | name[:partitions[:replicas]][:config=value]",
        "a:1,b:1 | has to be declared as",
        "a:0 | at least 1 partition",
        "a:1:0 | at least 1 replica",
        "a b:1 | a b",
        "a:retention.ms=long | retention.ms",
        "a:retension.ms=1 | retension.ms",
        "a:segment.ms=1:segment.ms=2 | twice"
      })
  void aBadDeclarationGetsItsCause(String declaration, String cause) {
    assertThatThrownBy(() -> DeclaredTopic.parse(declaration))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining(cause);
  }
}
