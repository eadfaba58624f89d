package dev.odradek.integration.cluster;

import dev.odradek.server.broker.LocalCluster;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewPartitionReassignment;
import org.apache.kafka.common.ElectionType;
import org.apache.kafka.common.KafkaFuture;
import org.junit.jupiter.api.AfterEach;

/** The base of tests whose brokers share a local metadata store, as with {@code --brokers}. */
abstract class LocalClusterTestBase extends MultiBrokerTestBase {
  LocalCluster cluster;

  void startCluster(int size) {
    config.put("log.dirs", dir.toString());
    cluster = LocalCluster.start(config, size);
    cluster.brokers().forEach(broker -> brokers.put(broker.id(), broker));
  }

  @AfterEach
  void stopCluster() throws Exception {
    closeAll();
    cluster.close();
  }

  @Override
  void start(int id) {
    brokers.put(id, cluster.start(id));
  }

  @Override
  void stop(int id) {
    cluster.stop(id);
    brokers.remove(id);
  }

  @Override
  Path logDirOf(int id) {
    return dir.resolve("broker-" + id);
  }

  Optional<Throwable> elect(ElectionType type) throws Exception {
    return admin().electLeaders(type, Set.of(first)).partitions().get().get(first);
  }

  KafkaFuture<Void> reassign(Admin admin, Integer... target) {
    return admin
        .alterPartitionReassignments(
            Map.of(
                first,
                target.length == 0
                    ? Optional.empty()
                    : Optional.of(new NewPartitionReassignment(List.of(target)))))
        .all();
  }
}
