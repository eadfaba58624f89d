package dev.odradek.metadata.admin;

import static dev.odradek.protocol.ErrorCode.POLICY_VIOLATION;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.odradek.metadata.cluster.BrokerRegistration;
import dev.odradek.metadata.cluster.ClusterSnapshot;
import dev.odradek.metadata.cluster.FeatureLevels;
import dev.odradek.metadata.cluster.LeaderAndIsr;
import dev.odradek.metadata.cluster.PartitionRegistration;
import dev.odradek.metadata.cluster.Topic;
import dev.odradek.metadata.config.BrokerConfigLayers;
import dev.odradek.metadata.config.TopicConfig;
import dev.odradek.metadata.security.SecuritySnapshot;
import dev.odradek.protocol.Uuid;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;

class TopicPlannerTest {
  @Test
  void aFullBrokerTakesNoMorePartitionsButThoseOfItsCoordinators() throws ApiException {
    TopicPlanner planner =
        plannerWith(TopicPlanner.MAX_PARTITIONS_PER_BROKER - 1, Integer.MAX_VALUE);

    planner.planTopic(TopicSpec.withDefaults("last"));

    assertThatThrownBy(() -> planner.planTopic(TopicSpec.withDefaults("more")))
        .isInstanceOfSatisfying(
            ApiException.class,
            rejection -> assertThat(rejection.error()).isEqualTo(POLICY_VIOLATION));
    for (String name : List.of(Topic.CONSUMER_OFFSETS, Topic.TRANSACTION_STATE)) {
      var spec = new TopicSpec(name, 50, 1, Map.of(), Map.of("cleanup.policy", "compact"));
      assertThat(planner.planTopic(spec).partitions()).hasSize(50);
    }
  }

  @Test
  void replicasThatDoNotFitInTheHeapAreRejectedWithAdvice() throws ApiException {
    TopicPlanner planner = plannerWith(8, 10);

    Topic topic = planner.planTopic(TopicSpec.withDefaults("ninth"));
    planner.planTopic(TopicSpec.withDefaults("tenth"));

    assertThatThrownBy(() -> planner.planTopic(TopicSpec.withDefaults("more")))
        .hasMessageContaining("-Xmx");
    assertThatThrownBy(() -> planner.planPartitions(topic, new NewPartitions("ninth", 2, null)))
        .hasMessageContaining("-Xmx");
  }

  private static TopicPlanner plannerWith(int partitions, int maxReplicas) {
    var partition = new PartitionRegistration(0, List.of(1), LeaderAndIsr.UNINITIALIZED, 0);
    var large =
        new Topic("large", Uuid.random(), Collections.nCopies(partitions, partition), Map.of(), 0);
    var brokers =
        new TreeMap<>(
            Map.of(1, new BrokerRegistration(1, List.of(), Map.of(), null, Uuid.ZERO, 0, false)));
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
            SecuritySnapshot.EMPTY,
            FeatureLevels.NONE),
        new TopicCreationConfig(
            1, 1, maxReplicas, () -> new TopicConfig(BrokerConfigLayers.atStart(Map.of()))),
        List::of,
        MutationQuota.UNLIMITED);
  }
}
