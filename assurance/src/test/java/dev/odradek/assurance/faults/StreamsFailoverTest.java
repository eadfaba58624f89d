package dev.odradek.assurance.faults;

import dev.odradek.compat.application.WordCounter;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.admin.Admin;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

class StreamsFailoverTest {
  @Test
  @Timeout(value = 10, unit = TimeUnit.MINUTES)
  void eachWordIsCountedOnceThroughTheDeathOfEveryBrokerInTurn(@TempDir Path dir) throws Exception {
    try (var cluster = new ZooKeeperProcessCluster(dir)) {
      cluster.startZooKeeper();
      for (int id : ZooKeeperProcessCluster.BROKERS) {
        cluster.start(id);
      }
      try (var counter = new WordCounter(cluster.addresses(), "lines", 3);
          Admin admin = Admin.create(Map.of("bootstrap.servers", cluster.addresses()))) {
        counter.start(dir.resolve("state"));
        counter.write(0, "word");
        int written = 1;
        counter.awaitCount("word@0", written);
        for (int id : ZooKeeperProcessCluster.BROKERS) {
          ZooKeeperProcessCluster.awaitFullIsrs(admin);
          for (int line = 0; line < 200; line++) {
            if (line == 100) {
              cluster.signal(id, "KILL");
            }
            counter.write(0, "word " + line);
          }
          written += 200;
          counter.awaitCount("word@0", written);
          cluster.start(id);
        }
      }
    }
  }

  @Test
  @Timeout(value = 10, unit = TimeUnit.MINUTES)
  void aStreamsGroupCountsEachRecordOnceThroughTheSameDeaths(@TempDir Path dir) throws Exception {
    try (var cluster = new ZooKeeperProcessCluster(dir)) {
      cluster.startZooKeeper();
      cluster.start(ProcessCluster.BROKERS);
      try (Admin admin = Admin.create(Map.of("bootstrap.servers", cluster.addresses()));
          var sequences = SequenceWorkload.onNewTopic(admin, cluster.addresses(), 3);
          var counter = new CountingWorkload(cluster.addresses(), 3, dir.resolve("state"))) {
        counter.assertProgress();
        for (int id : ProcessCluster.BROKERS) {
          ZooKeeperProcessCluster.awaitFullIsrs(admin);
          cluster.kill(id);
          sequences.awaitWritesToEveryPartition();
          counter.assertProgress();
          cluster.start(id);
        }
        counter.finish(sequences.finish());
      }
    }
  }
}
