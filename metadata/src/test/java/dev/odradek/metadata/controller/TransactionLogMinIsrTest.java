package dev.odradek.metadata.controller;

import static org.assertj.core.api.Assertions.assertThat;

import dev.odradek.metadata.cluster.ClusterSnapshot;
import dev.odradek.metadata.cluster.Leadership;
import dev.odradek.metadata.cluster.Placement;
import dev.odradek.metadata.cluster.Topic;
import dev.odradek.metadata.layout.SnapshotReader;
import dev.odradek.metadata.layout.TopicNodes;
import dev.odradek.metadata.layout.TreeRoot;
import dev.odradek.metadata.settings.BrokerValues;
import dev.odradek.metadata.settings.TopicSettings;
import dev.odradek.metadata.store.LocalTree;
import dev.odradek.metadata.store.MetadataStore;
import dev.odradek.metadata.store.Write;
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
      @TempDir Path folder)
      throws IOException {
    try (var tree = new LocalTree(new LocalDisk(), folder)) {
      MetadataStore store = tree.newSession();
      var empty = ClusterSnapshot.empty(TreeRoot.found(store, "cluster"));
      List<Integer> ids = IntStream.rangeClosed(1, replicas).boxed().toList();
      var partition =
          new Placement(
              0,
              ids,
              ids.subList(replicas - adding, replicas),
              List.of(),
              Leadership.UNSTARTED,
              Write.ANY_VERSION);
      Map<String, String> settings = new HashMap<>(Map.of("cleanup.policy", "compact"));
      settings.compute(KEY, (key, none) -> own);
      store.write(
          TopicNodes.create(
              store, new Topic(name, Uuid.random(), List.of(partition), settings, 0)));
      ClusterSnapshot before = new SnapshotReader(store).readAll(empty);
      var defaults = new TopicSettings(BrokerValues.fixed(Map.of(KEY, brokers)));
      var agenda =
          new Agenda(store, before, new ControllerPolicy(() -> defaults, true, topic -> 0), 0);

      agenda.tend(before.topic(name));
      agenda.finish(before);

      Map<String, String> after = new SnapshotReader(store).readAll(empty).topic(name).settings();
      assertThat(after.get(KEY)).isEqualTo(expected);
      assertThat(after).containsEntry("cleanup.policy", "compact");
    }
  }
}
