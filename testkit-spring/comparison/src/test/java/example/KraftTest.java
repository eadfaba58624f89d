package example;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import org.apache.kafka.clients.admin.ListTopicsResult;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.env.Environment;
import org.springframework.kafka.test.EmbeddedKafkaBroker;
import org.springframework.kafka.test.EmbeddedKafkaKraftBroker;
import org.springframework.kafka.test.context.EmbeddedKafka;
import org.springframework.test.annotation.DirtiesContext;

@DirtiesContext
@SpringBootTest(properties = "spring.kafka.bootstrap-servers=localhost:1")
@EmbeddedKafka(
    kraft = true, // Only in 3.x.
    brokerProperties = {
      "listeners=EXTERNAL://localhost:0,CONTROLLER://localhost:0",
      "listener.security.protocol.map=EXTERNAL:PLAINTEXT,CONTROLLER:PLAINTEXT",
      "controller.listener.names=CONTROLLER",
      "offsets.topic.replication.factor=3",
      "transaction.state.log.replication.factor=3",
      "unstable.api.versions.enable=true",
      "share.coordinator.state.topic.replication.factor=1"
    })
class KraftTest {
  @Configuration
  static class Empty {}

  @Autowired EmbeddedKafkaKraftBroker broker;

  @Test
  void aTestsOwnPropertyWinsOverTheBrokersAddress(@Autowired Environment environment) {
    assertThat(environment.getProperty("spring.kafka.bootstrap-servers")).isEqualTo("localhost:1");
    assertThat(System.getProperty("spring.kafka.bootstrap-servers"))
        .isEqualTo(broker.getBrokersAsString())
        .startsWith("localhost:");
  }

  @Test
  void theBrokerHasTheMethodsOfSpringsClass(@Autowired EmbeddedKafkaBroker same) throws Exception {
    broker.setAdminTimeout(30);
    var nodes = broker.doWithAdminFunction(admin -> admin.describeCluster().nodes());
    var listings = new ArrayList<ListTopicsResult>();
    broker.doWithAdmin(admin -> listings.add(admin.listTopics()));

    assertThat(nodes.get()).hasSize(1);
    assertThat(listings.get(0).names().get()).isEmpty();
    assertThat(same).isSameAs(broker);
    assertThat(broker.kafkaPorts(0).brokerProperty("num.partitions", 7)).isSameAs(broker);
  }
}
