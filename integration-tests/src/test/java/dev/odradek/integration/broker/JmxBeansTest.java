package dev.odradek.integration.broker;

import static dev.odradek.protocol.ErrorCode.NONE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.odradek.compat.TestBatch;
import dev.odradek.compat.WireClient;
import dev.odradek.compat.WireShareMember;
import dev.odradek.compat.WireTopic;
import dev.odradek.integration.Beans;
import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.compression.Compression;
import dev.odradek.protocol.message.ApiKey;
import dev.odradek.protocol.message.ApiVersionsRequest;
import dev.odradek.protocol.message.SaslAuthenticateRequest;
import dev.odradek.protocol.message.SaslHandshakeRequest;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import javax.management.ObjectName;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.quota.ClientQuotaAlteration;
import org.apache.kafka.common.quota.ClientQuotaEntity;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The values of one broker's JMX beans. */
class JmxBeansTest extends OwnBrokerTestBase {
  private static final String TOPICS = "kafka.server:type=BrokerTopicMetrics,name=";
  private static final String REQUESTS = "kafka.network:type=RequestMetrics,name=";
  private static final String SOCKETS = "kafka.server:type=socket-server-metrics,";
  private static final String CLEANER = "kafka.log:type=LogCleanerManager,name=";
  private static final Duration SAMPLE_INTERVAL = Duration.ofSeconds(5);

  private final Beans beans = Beans.ofThisJvm();
  private final String ofTopic = ",topic=" + topic;
  private final String ofPartition = ofTopic + ",partition=0";

  @BeforeEach
  void enableJmx() {
    closeLater(Beans.enable());
  }

  @Test
  void trafficIsCountedByTopicAndInAllEvenWithoutPrometheusMetrics() {
    config.put("metrics.enable", "false");
    WireTopic orders = newTopic(1, "max.message.bytes=200");
    TestBatch batch = TestBatch.of("a", "b", "c");
    TestBatch large = TestBatch.of("x".repeat(300));
    long batchBytes = batch.bytes().readableBytes();
    long largeBytes = large.bytes().readableBytes();

    orders.produce(batch);
    assertThat(orders.produce(large).errorCode()).isEqualTo(ErrorCode.MESSAGE_TOO_LARGE);
    assertThat(
            orders
                .produce(
                    TestBatch.of("a")
                        .modify(bytes -> bytes.setInt(TestBatch.LAST_OFFSET_DELTA_AT, 7)))
                .errorCode())
        .isEqualTo(ErrorCode.INVALID_RECORD);
    orders.fetch(WireTopic.position(0, 0));

    for (String scope : List.of("", ofTopic)) {
      beans.await(TOPICS + "MessagesInPerSec" + scope, "Count", 3L);
      beans.await(TOPICS + "BytesInPerSec" + scope, "Count", batchBytes);
      beans.await(TOPICS + "BytesOutPerSec" + scope, "Count", batchBytes);
      beans.await(TOPICS + "BytesRejectedPerSec" + scope, "Count", largeBytes);
      beans.await(TOPICS + "TotalProduceRequestsPerSec" + scope, "Count", 3L);
      beans.await(TOPICS + "FailedProduceRequestsPerSec" + scope, "Count", 1L);
    }
    assertThat(beans.count(REQUESTS + "ErrorsPerSec,request=Produce,error=MESSAGE_TOO_LARGE"))
        .isEqualTo(1L);
    assertThat(
            beans.count(
                REQUESTS
                    + "RequestsPerSec,request=Produce,version="
                    + ApiKey.PRODUCE.highestVersion()))
        .isEqualTo(3L);
    beans.await("kafka.log:type=Log,name=Size" + ofPartition, "Value", batchBytes);
    beans.await("kafka.log:type=Log,name=LogEndOffset" + ofPartition, "Value", 3L);
  }

  @Test
  void ratesArePerSecond() {
    newTopic(1).produce(TestBatch.of("a", "b", "c", "d", "e", "f", "g", "h", "i", "j"));

    clock.advance(SAMPLE_INTERVAL);

    assertThat((Double) beans.get(TOPICS + "MessagesInPerSec", "MeanRate"))
        .isCloseTo(2, within(1e-9));
    assertThat((Double) beans.get(TOPICS + "MessagesInPerSec", "OneMinuteRate"))
        .isCloseTo(2, within(1e-9));
    eventually()
        .until(
            () -> {
              clock.advance(SAMPLE_INTERVAL);
              return (Double) beans.get(TOPICS + "MessagesInPerSec", "OneMinuteRate") < 1;
            });
    assertThat((Double) beans.get(TOPICS + "MessagesInPerSec", "FifteenMinuteRate"))
        .isGreaterThan(1);
  }

  @Test
  void aTopicsBeansGoWithItAndTheTotalsKeepItsRecords() {
    WireTopic orders = newTopic(2);
    eventually().until(() -> beans.names("kafka.log:type=Log,name=Size,*").size() == 2);
    orders.append("a", "b");

    orders.delete();

    eventually().until(() -> beans.names("kafka.*:topic=" + topic + ",*").isEmpty());
    assertThat(beans.count(TOPICS + "MessagesInPerSec")).isEqualTo(2L);
    newTopic(1).append("c");
    beans.await(TOPICS + "MessagesInPerSec" + ofTopic, "Count", 1L);
    beans.await("kafka.log:type=Log,name=LogEndOffset" + ofPartition, "Value", 1L);
  }

  @Test
  void aStoppedBrokerLeavesNoBeanAndNoThread() {
    newTopic(1).append("a");
    assertThat(beans.value("kafka.server:type=KafkaServer,name=BrokerState")).isEqualTo((byte) 3);

    stop();

    assertThat(Stream.of("server", "network", "log", "cluster", "controller", "coordinator.group"))
        .allSatisfy(domain -> assertThat(beans.names("kafka." + domain + ":*")).isEmpty());
    assertThat(Thread.getAllStackTraces().keySet())
        .noneMatch(thread -> thread.getName().startsWith("odradek-jmx"));
  }

  @Test
  void aWaitingFetchIsInThePurgatoryAndItsWaitIsRemoteTimeInMilliseconds() {
    WireTopic orders = newTopic(1);
    String purgatory =
        "kafka.server:type=DelayedOperationPurgatory,name=PurgatorySize,delayedOperation=Fetch";
    orders.wire().send(orders.fetchRequest(WireTopic.position(0, 0)).maxWaitMs(700));
    beans.await(purgatory, "Value", 1);

    clock.advance(Duration.ofMillis(700));
    orders.fetched();

    assertThat(beans.value(purgatory)).isEqualTo(0);
    assertThat(beans.get(REQUESTS + "RemoteTimeMs,request=FetchConsumer", "Max")).isEqualTo(700.0);
    assertThat(beans.get(REQUESTS + "TotalTimeMs,request=Fetch", "999thPercentile"))
        .isEqualTo(700.0);
    assertThat(beans.get(REQUESTS + "LocalTimeMs,request=FetchConsumer", "Max")).isEqualTo(0.0);
    assertThat(beans.count(REQUESTS + "TotalTimeMs,request=FetchFollower")).isEqualTo(0L);
  }

  @Test
  void groupsAndTheirOffsetsAreCounted() {
    WireTopic orders = newTopic(1);
    assertThat(newMember().formStableGroup().commit(orders, 0)).isEqualTo(NONE);

    for (String name : List.of("NumGroups", "NumGroupsStable", "NumOffsets")) {
      assertThat(beans.value("kafka.coordinator.group:type=GroupMetadataManager,name=" + name))
          .as(name)
          .isEqualTo(1L);
    }
    String metrics = "kafka.server:type=group-coordinator-metrics";
    assertThat(beans.get(metrics + ",state=Empty", "classic-group-count")).isEqualTo(0L);
    assertThat(beans.get(metrics + ",protocol=consumer", "group-count")).isEqualTo(0L);
    assertThat(beans.get(metrics, "offset-commit-count")).isEqualTo(1.0);
    eventually()
        .until(() -> beans.sum(TOPICS + "MessagesInPerSec,topic=__consumer_offsets", "Count") >= 2);
  }

  @Test
  void shareGroupsHaveBeansOnlyOnceTheyAreUsed() {
    WireTopic orders = newTopic(1);
    assertThat(beans.names("kafka.server:type=Share*,*")).isEmpty();
    var member = new WireShareMember(orders, group).join();
    member.send(member.fetchRequest(1).maxWaitMs(0));
    orders.append("a", "b");
    assertThat(member.acquire(2)).isEqualTo("0-1#1");
    member.acknowledge(0, 0, WireShareMember.REJECT);
    clock.advance(Duration.ofSeconds(30));

    String records = "kafka.server:type=ShareGroupMetrics,name=";
    beans.await(records + "RecordDeliveriesPerSec", "Count", 2L);
    beans.await(records + "RecordAcknowledgementsPerSec,ackType=Reject", "Count", 1L);
    beans.await(
        "kafka.server:type=SharePartitionMetrics,name=AcquisitionLockTimeoutPerSec", "Count", 1L);
    beans.await("kafka.server:type=ShareSessionCache,name=ShareSessionsCount", "Value", 1);
    beans.await("kafka.server:type=group-coordinator-metrics,protocol=share", "group-count", 1L);
    beans.await(
        "kafka.server:type=group-coordinator-metrics,state=Stable", "share-group-count", 1L);
  }

  @Test
  void connectionsAreCountedByListenerAndBySoftwareWhoseNameStaysText() throws Exception {
    WireClient wire = connect();
    String software = "a,b=\"*\n";
    wire.send(new ApiVersionsRequest().clientSoftwareName(software).clientSoftwareVersion("1.0"))
        .receiveFrame();
    String ofListener = SOCKETS + "listener=PLAINTEXT,networkProcessor=*";
    String ofSoftware =
        SOCKETS
            + "clientSoftwareName="
            + ObjectName.quote(software)
            + ",clientSoftwareVersion=1.0,*";

    clock.advance(SAMPLE_INTERVAL);

    eventually().until(() -> beans.sum(ofSoftware, "connections") == 1);
    assertThat(beans.sum(ofListener, "connection-count")).isEqualTo(1);
    assertThat(beans.sum(ofListener, "incoming-byte-total")).isBetween(20.0, 60.0);
    assertThat(beans.sum(ofListener, "outgoing-byte-total")).isPositive();
    wire.close();
    eventually().until(() -> beans.sum(ofListener, "connection-count") == 0);
    assertThat(beans.sum(ofListener, "connection-close-total")).isEqualTo(1);
    clock.advance(SAMPLE_INTERVAL);
    eventually().until(() -> beans.names(ofSoftware).isEmpty());
  }

  @Test
  void aWrongPasswordIsAFailedAuthentication() {
    config.putAll(
        Map.of(
            "listeners", "SASL_PLAINTEXT://localhost:0",
            "sasl.enabled.mechanisms", "PLAIN",
            "connection.failed.authentication.delay.ms", "0",
            "listener.name.sasl_plaintext.plain.sasl.jaas.config",
                "org.apache.kafka.common.security.plain.PlainLoginModule required user_alice=\"secret\";"));
    for (String password : List.of("secret", "wrong")) {
      WireClient wire = connect();
      wire.send(new SaslHandshakeRequest().mechanism("PLAIN")).receiveFrame();
      wire.send(new SaslAuthenticateRequest().authBytes(("\0alice\0" + password).getBytes(UTF_8)));
      eventually()
          .until(
              () -> {
                clock.advance(Duration.ofMillis(1));
                return wire.hasResponse();
              });
    }

    assertThat(
            beans.sum(
                SOCKETS + "listener=SASL_PLAINTEXT,networkProcessor=*",
                "failed-authentication-total"))
        .isEqualTo(1);
  }

  @Test
  void idleTimeIsTheTimeThatTheNetworkThreadsUseNoCpu() {
    newTopic(1).append("a");

    clock.advance(Duration.ofSeconds(4));

    assertThat(
            List.of(
                beans.value("kafka.network:type=SocketServer,name=NetworkProcessorAvgIdlePercent"),
                beans.get(
                    "kafka.server:type=KafkaRequestHandlerPool,name=RequestHandlerAvgIdlePercent",
                    "OneMinuteRate")))
        .allSatisfy(idle -> assertThat((Double) idle).isStrictlyBetween(0.1, 1.0));
  }

  @Test
  void aThrottledClientHasABeanUntilItHasBeenIdleForAnHour() throws Exception {
    String clientId = "a,b=c:\"*";
    WireTopic orders = newTopic(1);
    var anyClient =
        new ClientQuotaEntity(Collections.singletonMap(ClientQuotaEntity.CLIENT_ID, null));
    admin()
        .alterClientQuotas(
            List.of(
                new ClientQuotaAlteration(
                    anyClient, List.of(new ClientQuotaAlteration.Op("producer_byte_rate", 100.0)))))
        .all()
        .get();
    var producer =
        new KafkaProducer<>(
            Map.of("bootstrap.servers", address(), "client.id", clientId),
            new StringSerializer(),
            new StringSerializer());

    try (producer) {
      producer.send(new ProducerRecord<>(orders.name(), "x".repeat(2000))).get();
    }

    String name = "kafka.server:type=Produce,client-id=" + ObjectName.quote(clientId);
    assertThat((Double) beans.get(name, "throttle-time")).isBetween(10_000.0, 13_000.0);
    clock.advance(Duration.ofSeconds(2));
    assertThat((Double) beans.get(name, "byte-rate")).isBetween(1000.0, 1150.0);
    clock.advance(Duration.ofMinutes(61));
    beans.await(name, "byte-rate", null);
  }

  @Test
  void flushesAreCounted() {
    WireTopic orders = newTopic(1, "flush.messages=1");

    orders.append("a", "b");

    assertThat(beans.count("kafka.log:type=LogFlushStats,name=LogFlushRateAndTimeMs"))
        .isEqualTo(2L);
  }

  @Test
  void theCleanerShowsWhatIsDirtyAndWhenItLastRan() {
    config.put("log.cleaner.backoff.ms", "10000");
    WireTopic table = newTopic(1, "cleanup.policy=compact", "segment.ms=1000");
    for (String record : List.of("k=1", "k=2")) {
      table.produce(TestBatch.keyed(Compression.NONE, clock.wallMs(), record));
      clock.advance(Duration.ofSeconds(2));
    }
    assertThat(beans.value(CLEANER + "max-dirty-percent")).isEqualTo(100);
    assertThat(beans.value(CLEANER + "time-since-last-run-ms")).isEqualTo(4000L);

    clock.advance(Duration.ofSeconds(6));

    beans.await(CLEANER + "max-dirty-percent", "Value", 0);
    assertThat(beans.value(CLEANER + "time-since-last-run-ms")).isEqualTo(0L);
    assertThat(
            beans.value(
                CLEANER
                    + "uncleanable-partitions-count,logDirectory="
                    + ObjectName.quote(dir.toString())))
        .isEqualTo(0);
  }
}
