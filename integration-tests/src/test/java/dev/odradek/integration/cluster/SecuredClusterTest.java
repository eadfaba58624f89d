package dev.odradek.integration.cluster;

import static dev.odradek.protocol.ErrorCode.NONE;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.odradek.compat.AclRules;
import dev.odradek.compat.SecuredMode;
import dev.odradek.compat.TestBatch;
import dev.odradek.compat.TestCertificates;
import dev.odradek.compat.WireClient;
import dev.odradek.compat.WireTopic;
import dev.odradek.platform.StartupException;
import dev.odradek.protocol.message.ProduceResponse;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ScramCredentialInfo;
import org.apache.kafka.clients.admin.ScramMechanism;
import org.apache.kafka.clients.admin.UserScramCredentialUpsertion;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.quota.ClientQuotaAlteration;
import org.apache.kafka.common.quota.ClientQuotaEntity;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.Test;

/** Tests three brokers on ZooKeeper, with SASL_SSL and ACLs. */
class SecuredClusterTest extends ZooKeeperTestBase {
  private static final TestCertificates CERTIFICATES = TestCertificates.named("broker");

  SecuredClusterTest() {
    config.putAll(SecuredMode.brokerConfig(CERTIFICATES));
  }

  private WireClient as(String user, int id) {
    return closeLater(new WireClient(address(id), CERTIFICATES.clientContext(null)))
        .logIn(user, user + "-secret");
  }

  @Override
  protected WireClient connect(int id) {
    return as("broker", id);
  }

  private Map<String, Object> client(String user) {
    return new HashMap<>(
        Map.of(
            "bootstrap.servers",
            brokers.keySet().stream().map(this::address).collect(joining(",")),
            "security.protocol",
            "SASL_SSL",
            "ssl.truststore.type",
            "PEM",
            "ssl.truststore.location",
            CERTIFICATES.authorityFile().toString(),
            "sasl.mechanism",
            "SCRAM-SHA-512",
            "sasl.jaas.config",
            SecuredMode.scramEntry(user, user + "-secret")));
  }

  @Test
  void usersAclsAndQuotasReachEveryBroker() throws Exception {
    startBrokers(3);
    Admin admin = closeLater(Admin.create(client("broker")));

    admin
        .alterUserScramCredentials(
            List.of(
                new UserScramCredentialUpsertion(
                    "bob",
                    new ScramCredentialInfo(ScramMechanism.SCRAM_SHA_512, 4096),
                    "bob-secret")))
        .all()
        .get();
    admin
        .alterClientQuotas(
            List.of(
                new ClientQuotaAlteration(
                    new ClientQuotaEntity(Map.of("user", "bob")),
                    List.of(new ClientQuotaAlteration.Op("producer_byte_rate", 10.0)))))
        .all()
        .get();
    AclRules.add(connect(2), "bob", "Write Topic led-by-...");

    for (int id : brokers.keySet()) {
      WireTopic led = WireTopic.create(connect(id), "led-by-" + id, 1).over(as("bob", id));
      ProduceResponse response =
          led.wire()
              .send(led.produceRequest(TestBatch.of("x".repeat(1000))))
              .receive(ProduceResponse.class);
      assertThat(response.responses().get(0).partitionResponses().get(0).errorCode())
          .isEqualTo(NONE);
      assertThat(response.throttleTimeMs()).isPositive();
    }
  }

  @Test
  void transactionsAndAGroupGoOnThroughEachBrokersStop() throws Exception {
    config.put("transaction.state.log.num.partitions", "3");
    startBrokers(3);
    newTopicOn(List.of(1, 2, 3), "min.insync.replicas=2");
    AclRules.add(
        connect(1),
        SecuredMode.USER,
        "Write Topic " + topic,
        "Read Topic " + topic,
        "Read Group " + group,
        "Write TransactionalId till");
    Admin admin = closeLater(Admin.create(client("broker")));
    Map<String, Object> alice = client(SecuredMode.USER);
    alice.putAll(
        Map.of(
            "transactional.id",
            "till",
            "group.id",
            group,
            "auto.offset.reset",
            "earliest",
            "isolation.level",
            "read_committed"));
    var producer =
        closeLater(new KafkaProducer<>(alice, new StringSerializer(), new StringSerializer()));
    var consumer =
        closeLater(new KafkaConsumer<>(alice, new StringDeserializer(), new StringDeserializer()));
    producer.initTransactions();
    consumer.subscribe(List.of(topic));

    for (int id = 1; id <= 3; id++) {
      producer.beginTransaction();
      producer.send(new ProducerRecord<>(topic, "before " + id)).get();
      config.put("listeners", "SASL_SSL://" + address(id));
      stop(id);
      producer.commitTransaction();

      assertThat(
              eventually()
                  .until(() -> consumer.poll(Duration.ofMillis(50)), records -> !records.isEmpty()))
          .extracting(ConsumerRecord::value)
          .containsExactly("before " + id);
      consumer.commitSync();
      start(id);
      eventually()
          .until(
              () ->
                  admin
                          .describeTopics(List.of(topic))
                          .allTopicNames()
                          .get()
                          .get(topic)
                          .partitions()
                          .get(0)
                          .isr()
                          .size()
                      == 3);
    }
  }

  @Test
  void zookeeperAclsNeedAZooKeeperLogin() {
    config.put("zookeeper.set.acl", "true");

    assertThatThrownBy(() -> start(1))
        .isInstanceOf(StartupException.class)
        .hasMessageContainingAll("zookeeper.set.acl", "Client section");
  }

  @Test
  void aBrokerThatCannotLogInToTheOthersIsToldAtTheStart() {
    config.keySet().removeIf(key -> key.endsWith("sasl.jaas.config"));

    assertThatThrownBy(() -> start(1))
        .isInstanceOf(StartupException.class)
        .hasMessageContaining("listener.name.sasl_ssl.scram-sha-512.sasl.jaas.config");
  }
}
