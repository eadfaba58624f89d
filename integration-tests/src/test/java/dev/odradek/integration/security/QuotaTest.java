package dev.odradek.integration.security;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.odradek.compat.ResourceConfigs;
import dev.odradek.compat.TestBatch;
import dev.odradek.compat.WireClient;
import dev.odradek.compat.WireTopic;
import dev.odradek.integration.MessageReflection;
import dev.odradek.protocol.message.ApiKey;
import dev.odradek.protocol.message.FetchResponse;
import dev.odradek.protocol.message.ProduceResponse;
import dev.odradek.protocol.wire.Message;
import dev.odradek.server.broker.Broker;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.errors.InvalidRequestException;
import org.apache.kafka.common.quota.ClientQuotaAlteration;
import org.apache.kafka.common.quota.ClientQuotaEntity;
import org.apache.kafka.common.quota.ClientQuotaFilter;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Tests client quotas and connection limits. The broker has a manual clock, so a throttled client
 * waits until the test advances it.
 */
class QuotaTest extends SecuredTestBase {
  private static final String VALUE = "x".repeat(30_000);

  QuotaTest() {
    config.remove("authorizer.class.name");
  }

  /** A name of "default" stands for Kafka's default entity. */
  private KafkaFuture<Void> alter(String entity, String quota, Double value) {
    Map<String, String> parts = new HashMap<>();
    Stream.of(entity.split(" "))
        .map(part -> part.split("=", 2))
        .forEach(part -> parts.put(part[0], part[1].equals("default") ? null : part[1]));
    return admin()
        .alterClientQuotas(
            List.of(
                new ClientQuotaAlteration(
                    new ClientQuotaEntity(parts),
                    List.of(new ClientQuotaAlteration.Op(quota, value)))))
        .all();
  }

  private static int delayAfterWriting(WireTopic orders) {
    ProduceResponse response =
        orders
            .wire()
            .send(orders.produceRequest(TestBatch.of(VALUE)))
            .receive(ProduceResponse.class);
    assertThat(MessageReflection.errorsIn(response)).isEmpty();
    return response.throttleTimeMs();
  }

  @Test
  void aProducerPastItsQuotaIsAnsweredAtOnceAndThenNotReadForAsLongAsItWasTold() throws Exception {
    WireTopic orders = newTopic(1);
    WireTopic alice = orders.over(as("alice"));
    alter("user=alice", "producer_byte_rate", 1000.0).get();

    int delayMs = delayAfterWriting(alice);
    assertThat(delayMs).as("30 s of bytes, less a burst of 10").isBetween(20_000, 20_500);
    alice.wire().send(alice.produceRequest(TestBatch.of("next")));
    clock.advance(Duration.ofMillis(delayMs - 1));

    assertThat(delayAfterWriting(orders)).isZero();
    assertThat(orders.endOffset()).isEqualTo(2);
    clock.advance(Duration.ofMillis(1));
    assertThat(alice.produced().get(0).baseOffset()).isEqualTo(2);
  }

  @ParameterizedTest
  @CsvSource({
    "user=alice, true, false",
    "user=default, true, false",
    "client-id=wire, true, true",
    "client-id=default, true, true",
    "user=default client-id=wire, true, false",
    "user=alice client-id=other, false, false"
  })
  void clientsThatMatchTheSameEntityShareAQuota(String entity, boolean withAlice, boolean withBob)
      throws Exception {
    WireTopic orders = newTopic(1);
    WireTopic alice = orders.over(as("alice"));
    WireTopic aliceAgain = orders.over(as("alice"));
    WireTopic bob = orders.over(as("bob"));
    alter(entity, "producer_byte_rate", 4000.0).get();

    assertThat(delayAfterWriting(alice)).isZero();

    assertThat(delayAfterWriting(aliceAgain) > 0).isEqualTo(withAlice);
    assertThat(delayAfterWriting(bob) > 0).isEqualTo(withBob);
  }

  @Test
  void theMostSpecificQuotaAppliesUntilItIsRemoved() throws Exception {
    WireTopic alice = newTopic(1).over(as("alice"));
    alter("user=default", "producer_byte_rate", 1000.0).get();
    alter("user=alice", "producer_byte_rate", 1e9).get();
    assertThat(delayAfterWriting(alice)).isZero();

    alter("user=alice", "producer_byte_rate", null).get();

    assertThat(delayAfterWriting(alice)).isPositive();
    assertThat(admin().describeClientQuotas(ClientQuotaFilter.all()).entities().get().values())
        .containsExactly(Map.of("producer_byte_rate", 1000.0));
  }

  @Test
  void aFetchBringsNoMoreThanABurstAndIsPaidFor() throws Exception {
    WireTopic alice = newTopic(1).append(VALUE, VALUE, VALUE).over(as("alice"));
    alter("user=alice", "consumer_byte_rate", 1000.0).get();

    FetchResponse response =
        alice
            .wire()
            .send(alice.fetchRequest(WireTopic.position(0, 0)))
            .receive(FetchResponse.class);

    assertThat(TestBatch.values(WireTopic.partitionsOf(response).get(0).records())).hasSize(1);
    assertThat(response.throttleTimeMs()).isBetween(20_000, 20_500);
    assertThat(alice.over(as("alice")).fetch(WireTopic.position(0, 1)).get(0).records().sizeBytes())
        .as("on a new connection")
        .isZero();
  }

  @Test
  void aClientThatTakesTooMuchOfTheBrokersTimeIsSlowed() throws Exception {
    config.put("log.dirs", dir.toString());
    Broker withRealTime = closeLater(Broker.start(config));
    WireClient alice =
        closeLater(new WireClient("localhost:" + withRealTime.port(), null))
            .logIn("alice", "alice-secret");
    alice
        .send(
            MessageReflection.request(
                ApiKey.ALTER_CLIENT_QUOTAS,
                Map.of(
                    "entityType",
                    "user",
                    "entityName",
                    "alice",
                    "key",
                    "request_percentage",
                    "value",
                    0.001)))
        .receive(Message.class);

    eventually().until(() -> alice.metadata().throttleTimeMs() > 0);
  }

  @ParameterizedTest
  @CsvSource({
    "user=a, producer_byte_rate, 0",
    "user=a, producer_byte_rate, -1",
    "user=a, request_percentage, NaN",
    "user=a, colour, 1",
    "user=a, controller_mutation_rate, 1",
    "ip=127.0.0.1, connection_creation_rate, 1"
  })
  void aQuotaThatWouldNotBeEnforcedIsRejected(String entity, String quota, double value)
      throws Exception {
    assertThatThrownBy(alter(entity, quota, value)::get)
        .hasCauseInstanceOf(InvalidRequestException.class);
    assertThat(admin().describeClientQuotas(ClientQuotaFilter.all()).entities().get()).isEmpty();
  }

  private boolean isAdmitted() {
    try {
      return !connect().metadata().brokers().isEmpty();
    } catch (UncheckedIOException e) {
      return false;
    }
  }

  @ParameterizedTest
  @CsvSource({
    "max.connections, 2",
    "listener.name.sasl_plaintext.max.connections, 2",
    "max.connections.per.ip, 2",
    "max.connections.per.ip.overrides, 127.0.0.1:2"
  })
  void aConnectionPastALimitIsClosedUntilAnotherEnds(String name, String value) throws IOException {
    config.put(name, value);
    WireClient first = connect();
    WireClient second = connect();

    assertThat(isAdmitted()).isFalse();
    log.awaitOne("max.connections");
    first.close();

    eventually().until(this::isAdmitted);
    assertThat(second.metadata().brokers()).hasSize(1);
  }

  @Test
  void aLimitOnConnectionsChangesWhileTheBrokerRuns() {
    ResourceConfigs.ofBroker(admin(), "").set("max.connections.per.ip=1");

    assertThat(isAdmitted()).isFalse();
  }
}
