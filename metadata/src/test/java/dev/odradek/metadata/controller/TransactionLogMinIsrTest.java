package dev.odradek.metadata.controller;

import static org.assertj.core.api.Assertions.assertThat;

import dev.odradek.metadata.cluster.ClusterSnapshot;
import dev.odradek.metadata.cluster.LeaderAndIsr;
import dev.odradek.metadata.cluster.PartitionRegistration;
import dev.odradek.metadata.cluster.Topic;
import dev.odradek.metadata.config.BrokerConfigLayers;
import dev.odradek.metadata.config.TopicConfig;
import dev.odradek.metadata.layout.ClusterZNodes;
import dev.odradek.metadata.layout.SnapshotReader;
import dev.odradek.metadata.layout.TopicZNodes;
import dev.odradek.metadata.store.LocalMetadataTree;
import dev.odradek.metadata.store.MetadataStore;
import dev.odradek.metadata.store.ZNodeOp;
import dev.odradek.platform.LocalDisk;
import dev.odradek.protocol.Uuid;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The controller gives the transaction log Kafka's minimum ISR, however the topic came about. */
class TransactionLogMinIsrTest {
  private static final String KEY = "min.insync.replicas";

  @ParameterizedTest
  @CsvSource(
      useHeadersInDisplayName = true,
      textBlock =
          """
      topic,               replicas, being added, own, broker's, expected
      __transaction_state, 3,        0,           ,    1,        2
      __transaction_state, 2,        0,           ,    1,
      __transaction_state, 3,        2,           ,    1,
      __transaction_state, 3,        0,           1,   1,        1
      __transaction_state, 3,        0,           ,    3,
      __consumer_offsets,  3,        0,           ,    1,
      """)
  void threeReplicasBringAMinimumOfTwoUnlessOneWasChosen(
      String name,
      int replicas,
      int adding,
      String own,
      String brokers,
      String expected,
      @TempDir Path directory)
      throws IOException {
    try (var tree = new LocalMetadataTree(new LocalDisk(), directory)) {
      MetadataStore store = tree.newSession();
      var empty = ClusterSnapshot.empty(ClusterZNodes.createCluster(store, "cluster"));
      List<Integer> ids = IntStream.rangeClosed(1, replicas).boxed().toList();
      var partition =
          new PartitionRegistration(
              0,
              ids,
              ids.subList(replicas - adding, replicas),
              List.of(),
              LeaderAndIsr.UNINITIALIZED,
              ZNodeOp.ANY_VERSION);
      Map<String, String> configs = new HashMap<>(Map.of("cleanup.policy", "compact"));
      configs.compute(KEY, (key, none) -> own);
      store.write(
          TopicZNodes.create(
              store, new Topic(name, Uuid.random(), List.of(partition), configs, 0)));
      ClusterSnapshot before = new SnapshotReader(store).readAll(empty);
      var defaults = new TopicConfig(BrokerConfigLayers.atStart(Map.of(KEY, brokers)));
      var round =
          new ControllerRound(
              store, before, new ControllerConfig(() -> defaults, true, topic -> 0), 0);

      round.processTopic(before.topic(name));
      round.finish(before);

      Map<String, String> after = new SnapshotReader(store).readAll(empty).topic(name).configs();
      assertThat(after.get(KEY)).isEqualTo(expected);
      assertThat(after).containsEntry("cleanup.policy", "compact");
    }
  }
}
