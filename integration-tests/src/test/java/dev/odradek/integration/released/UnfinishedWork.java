package dev.odradek.integration.released;

import static java.util.stream.Collectors.toSet;

import dev.odradek.compat.BrokerTestBase;
import dev.odradek.compat.ChildProcess;
import dev.odradek.metadata.Cluster;
import dev.odradek.server.broker.LocalCluster;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewPartitionReassignment;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.ScramMechanism;
import org.apache.kafka.clients.admin.UserScramCredentialDeletion;
import org.apache.kafka.clients.consumer.ConsumerGroupMetadata;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringSerializer;

/**
 * Writes the data that exists only while an operation is under way: an open transaction, a
 * reassignment, a topic deletion and the cleaner's swap of a segment.
 */
record UnfinishedWork(Path dir) {
  static final String CLUSTER_ID = "unused-folders-cluster";
  static final TopicPartition OPEN = new TopicPartition("open", 0);

  /** Returns the directory of a cluster of three brokers in one process. */
  Path cluster() {
    return dir.resolve("cluster");
  }

  /** Returns a log directory that has been formatted, and that no broker has used. */
  Path unused() {
    return dir.resolve("unused");
  }

  LocalCluster start() {
    Map<String, String> config = new HashMap<>(SampleDataWriter.CONFIG);
    config.put("log.dirs", cluster().toString());
    config.put("listeners", "PLAINTEXT://localhost:0,LOGIN://localhost:0");
    config.put("listener.security.protocol.map", "PLAINTEXT:PLAINTEXT,LOGIN:SASL_PLAINTEXT");
    config.put("sasl.enabled.mechanisms", "SCRAM-SHA-256");
    config.put("sasl.scram.users", "ann:secret");
    return LocalCluster.start(config, 3);
  }

  static Map<String, Object> clientOf(LocalCluster brokers) {
    return Map.of("bootstrap.servers", "localhost:" + brokers.brokers().get(0).port());
  }

  static KafkaProducer<String, String> transactionalProducer(LocalCluster brokers) {
    Map<String, Object> config = new HashMap<>(clientOf(brokers));
    config.put("transactional.id", "teller");
    var producer = new KafkaProducer<>(config, new StringSerializer(), new StringSerializer());
    producer.initTransactions();
    return producer;
  }

  void leave() throws Exception {
    try (LocalCluster brokers = start();
        Admin admin = Admin.create(clientOf(brokers))) {
      admin
          .createTopics(
              List.of(
                  topic("open", 1),
                  topic("swapping", 1),
                  topic("deleted", 1, 3),
                  topic("moving", 3),
                  topic("waiting", 2, 3)))
          .all()
          .get();
      leaveTransactionOpen(brokers);
      admin
          .alterUserScramCredentials(
              List.of(new UserScramCredentialDeletion("ann", ScramMechanism.SCRAM_SHA_512)))
          .all()
          .get();
      leaveBrokerAway(brokers, admin);
    }
    leaveSwapCommitted();
    Files.writeString(dir.resolve("unused.properties"), "log.dirs=unused");
    ChildProcess.run(
        ChildProcess.command(
            dir,
            "kafka-storage.sh format -c unused.properties -S SCRAM-SHA-256=[name=bob,password=b] -t",
            CLUSTER_ID));
  }

  private static NewTopic topic(String name, Integer... replicas) {
    return new NewTopic(name, Map.of(0, List.of(replicas)))
        .configs(Map.of("min.insync.replicas", "2"));
  }

  private static void leaveTransactionOpen(LocalCluster brokers) throws Exception {
    @SuppressWarnings("removal") // A group with no members has no other way to name itself.
    var group = new ConsumerGroupMetadata("readers");
    KafkaProducer<String, String> producer = transactionalProducer(brokers);
    try {
      producer.beginTransaction();
      for (String topic : List.of("open", "swapping", "deleted", "moving", "waiting")) {
        producer.send(new ProducerRecord<>(topic, "committed")).get();
      }
      producer.sendOffsetsToTransaction(Map.of(OPEN, new OffsetAndMetadata(1)), group);
      producer.commitTransaction();
      producer.beginTransaction();
      producer.send(new ProducerRecord<>("open", "pending")).get();
      producer.sendOffsetsToTransaction(Map.of(OPEN, new OffsetAndMetadata(3)), group);
    } finally {
      producer.close(Duration.ZERO); // A graceful close would abort the transaction.
    }
  }

  /**
   * Leaves broker 3 down, so that it misses a topic deletion and holds up a reassignment. It is
   * also the only eligible leader of one partition, because broker 2 has stopped uncleanly.
   */
  private void leaveBrokerAway(LocalCluster brokers, Admin admin) throws Exception {
    brokers.stop(3);
    awaitBrokers(admin, 1, 2);
    brokers.stop(2);
    awaitBrokers(admin, 1);
    Files.delete(cluster().resolve("broker-2/clean-stop"));
    brokers.start(2);
    awaitBrokers(admin, 1, 2);
    admin.deleteTopics(List.of("deleted")).all().get();
    Cluster metadata = brokers.brokers().get(0).components().cluster();
    BrokerTestBase.eventually().until(() -> !metadata.snapshot().isDeleting("deleted"));
    admin
        .alterPartitionReassignments(
            Map.of(
                new TopicPartition("moving", 0),
                Optional.of(new NewPartitionReassignment(List.of(1)))))
        .all()
        .get();
  }

  private static void awaitBrokers(Admin admin, Integer... ids) {
    BrokerTestBase.eventually()
        .ignoreExceptions()
        .until(
            () -> admin.describeCluster().nodes().get().stream().map(Node::id).collect(toSet()),
            Set.of(ids)::equals);
  }

  /**
   * Leaves the files as after a crash between the commit of a cleaned segment and the move of its
   * files.
   */
  private void leaveSwapCommitted() throws IOException {
    Path home = cluster().resolve("broker-1/swapping-0");
    Path stagingDir = Files.createDirectory(home.resolve("cleaning"));
    for (String kind : List.of("log", "index", "timeindex", "summary")) {
      String name = "%020d.%s".formatted(0, kind);
      if (Files.exists(home.resolve(name))) {
        Files.move(home.resolve(name), stagingDir.resolve(name));
      }
    }
    Files.createFile(stagingDir.resolve("%020d.swap".formatted(2)));
  }
}
