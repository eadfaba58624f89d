package dev.odradek.metadata.admin;

import static dev.odradek.protocol.ErrorCode.POLICY_VIOLATION;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.odradek.metadata.access.Access;
import dev.odradek.metadata.cluster.ClusterSnapshot;
import dev.odradek.metadata.cluster.Leadership;
import dev.odradek.metadata.cluster.Placement;
import dev.odradek.metadata.cluster.Registration;
import dev.odradek.metadata.cluster.Topic;
import dev.odradek.metadata.settings.BrokerValues;
import dev.odradek.metadata.settings.TopicSettings;
import dev.odradek.protocol.Uuid;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;

class TopicPlannerTest {
  @Test
  void aFullBrokerTakesNoMorePartitionsButThoseOfItsCoordinators() throws Refusal {
    TopicPlanner planner =
        plannerWith(TopicPlanner.MAX_PARTITIONS_PER_BROKER - 1, Integer.MAX_VALUE);

    planner.plan(TopicSpec.withDefaults("last"));

    assertThatThrownBy(() -> planner.plan(TopicSpec.withDefaults("more")))
        .isInstanceOfSatisfying(
            Refusal.class, refusal -> assertThat(refusal.error()).isEqualTo(POLICY_VIOLATION));
    for (String name : List.of(Topic.CONSUMER_OFFSETS, Topic.TRANSACTION_STATE)) {
      var spec = new TopicSpec(name, 50, 1, Map.of(), Map.of("cleanup.policy", "compact"));
      assertThat(planner.plan(spec).partitions()).hasSize(50);
    }
  }

  @Test
  void replicasThatDoNotFitInTheHeapAreRefusedWithTheCure() throws Refusal {
    TopicPlanner planner = plannerWith(8, 10);

    Topic topic = planner.plan(TopicSpec.withDefaults("ninth"));
    planner.plan(TopicSpec.withDefaults("tenth"));

    assertThatThrownBy(() -> planner.plan(TopicSpec.withDefaults("more")))
        .hasMessageContaining("-Xmx");
    assertThatThrownBy(() -> planner.grow(topic, new Growth("ninth", 2, null)))
        .hasMessageContaining("-Xmx");
  }

  private static TopicPlanner plannerWith(int partitions, int maxReplicas) {
    var partition = new Placement(0, List.of(1), Leadership.UNSTARTED, 0);
    var large =
        new Topic("large", Uuid.random(), Collections.nCopies(partitions, partition), Map.of(), 0);
    var brokers =
        new TreeMap<>(
            Map.of(1, new Registration(1, List.of(), Map.of(), null, Uuid.ZERO, 0, false)));
    return new TopicPlanner(
        new ClusterSnapshot(
            "",
            1,
            brokers,
            Map.of("large", large),
            Map.of(),
            Map.of(),
            Map.of(),
            Map.of(),
            Access.EMPTY),
        new TopicPolicy(1, 1, maxReplicas, () -> new TopicSettings(BrokerValues.fixed(Map.of()))),
        List::of);
  }
}
