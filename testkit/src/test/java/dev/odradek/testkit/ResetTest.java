package dev.odradek.testkit;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.admin.ScramCredentialInfo;
import org.apache.kafka.clients.admin.ScramMechanism;
import org.apache.kafka.clients.admin.UserScramCredentialAlteration;
import org.apache.kafka.clients.admin.UserScramCredentialUpsertion;
import org.apache.kafka.clients.consumer.ConsumerRebalanceListener;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclBindingFilter;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.quota.ClientQuotaAlteration;
import org.apache.kafka.common.quota.ClientQuotaEntity;
import org.apache.kafka.common.quota.ClientQuotaFilter;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ResetTest extends ClusterTestBase {
  private static final TopicPartition ORDERS = new TopicPartition("orders", 0);

  @ParameterizedTest
  @ValueSource(ints = {1, 3})
  void nothingIsLeftOfWhatATestDid(int brokers) throws Exception {
    start(
        cluster(brokers)
            .topic("prices", 2, Map.of("cleanup.policy", "compact"))
            .setting(
                "authorizer.class.name", "org.apache.kafka.metadata.authorizer.StandardAuthorizer")
            .setting("super.users", "User:ANONYMOUS"));
    Admin admin = admin();
    String atStart = kafka.describe();
    var prices = new ConfigResource(ConfigResource.Type.TOPIC, "prices");
    var defaults = new ConfigResource(ConfigResource.Type.BROKER, "");
    var billing = new ConfigResource(ConfigResource.Type.GROUP, "billing");
    var configsAtStart = admin.describeConfigs(List.of(prices, defaults, billing)).all().get();
    write(producer(), "tea");
    var consumer = member("billing");
    read(consumer, 1);
    consumer.commitSync();
    consumer.close();
    var till = producer("transactional.id=till");
    till.initTransactions();
    till.beginTransaction();
    write(till, "open");
    kafka.createTopic("scratch", 2);
    admin.createPartitions(Map.of("prices", NewPartitions.increaseTo(5))).all().get();
    admin
        .incrementalAlterConfigs(
            Map.of(
                prices,
                set("retention.ms", "5"),
                defaults,
                set("message.max.bytes", "2000"),
                billing,
                set("consumer.session.timeout.ms", "50000")))
        .all()
        .get();
    admin
        .createAcls(
            List.of(
                new AclBinding(
                    new ResourcePattern(ResourceType.TOPIC, "or", PatternType.PREFIXED),
                    new AccessControlEntry(
                        "User:bob", "*", AclOperation.READ, AclPermissionType.ALLOW))))
        .all()
        .get();
    admin
        .alterClientQuotas(
            List.of(
                new ClientQuotaAlteration(
                    new ClientQuotaEntity(Map.of("user", "bob", "client-id", "app")),
                    List.of(new ClientQuotaAlteration.Op("producer_byte_rate", 1.0)))))
        .all()
        .get();
    admin
        .alterUserScramCredentials(
            List.of(
                new UserScramCredentialUpsertion(
                    "bob", new ScramCredentialInfo(ScramMechanism.SCRAM_SHA_256, 4096), "secret")))
        .all()
        .get();
    kafka.moveLeader("orders", 0, brokers);
    kafka.advanceClock(Duration.ofSeconds(1));
    RequestRule rule = kafka.requests("Produce").failWith("NOT_ENOUGH_REPLICAS");
    if (brokers > 1) {
      kafka.cutLink(1, 2);
      kafka.broker(2).stall();
      kafka.broker(3).pause();
      kafka.broker(2).fillDisk();
    }
    kafka.broker(1).kill();

    kafka.reset();

    assertThat(kafka.describe()).isEqualTo(atStart);
    assertThat(admin.listTopics().names().get()).containsExactlyInAnyOrder("orders", "prices");
    assertThat(admin.listGroups().all().get()).isEmpty();
    assertThat(admin.listTransactions().all().get()).isEmpty();
    assertThat(admin.listConsumerGroupOffsets("billing").partitionsToOffsetAndMetadata().get())
        .isEmpty();
    assertThat(admin.describeConfigs(List.of(prices, defaults, billing)).all().get())
        .isEqualTo(configsAtStart);
    assertThat(admin.describeAcls(AclBindingFilter.ANY).values().get()).isEmpty();
    assertThat(admin.describeClientQuotas(ClientQuotaFilter.all()).entities().get()).isEmpty();
    assertThat(admin.describeUserScramCredentials().all().get()).isEmpty();
    assertThat(send(producer(), "milk").get().offset()).isZero();
    assertThat(rule.hits()).isZero();
  }

  private static List<AlterConfigOp> set(String name, String value) {
    return List.of(new AlterConfigOp(new ConfigEntry(name, value), AlterConfigOp.OpType.SET));
  }

  @Test
  void aSeedWithAnOldTimestampOutlivesTheDefaultRetentionButNotAChosenOne(@TempDir Path dir)
      throws Exception {
    Path seeds =
        Files.write(
            dir.resolve("old.jsonl"),
            Stream.of("orders", "brief")
                .map(
                    "{\"topic\": \"%s\", \"value\": \"tea\", \"timestamp\": 1700000000000}"
                        ::formatted)
                .toList());
    start(cluster(1).topic("brief:1:retention.ms=60000").seed(seeds));
    kafka.reset();

    kafka.advanceClock(Duration.ofSeconds(1));

    assertThat(storedValues()).containsExactly("tea");
    assertThat(kafka.records("brief")).isEmpty();
  }

  @Test
  void theUsersOfTheStartCanLogInAgain() throws Exception {
    start(cluster(1).user("alice", "secret"));
    admin()
        .alterUserScramCredentials(
            Stream.of(ScramMechanism.SCRAM_SHA_256, ScramMechanism.SCRAM_SHA_512)
                .<UserScramCredentialAlteration>map(
                    each ->
                        new UserScramCredentialUpsertion(
                            "alice", new ScramCredentialInfo(each, 4096), "other"))
                .limit(1)
                .toList())
        .all()
        .get();

    kafka.reset();

    write(producer(), "tea");
    assertThat(admin().describeUserScramCredentials().all().get().get("alice").credentialInfos())
        .hasSize(2);
  }

  @ParameterizedTest
  @CsvSource({
    "1, 4.4, classic, earliest",
    "3, 4.4, classic, latest",
    "1, 4.4, consumer, latest",
    "3, 4.4, consumer, earliest",
    "3, 2.7, classic, earliest",
    "1, 2.0, classic, latest"
  })
  void anOpenConsumerKeepsItsPartitionsAndReadsEachNewRecordOnce(
      int brokers, String release, String protocol, String policy) {
    start(
        cluster(brokers)
            .poseAs(release)
            .setting("group.consumer.min.heartbeat.interval.ms", "20")
            .setting("group.consumer.heartbeat.interval.ms", "20"));
    var producer = producer();
    var consumer =
        consumer(
            "group.id=billing",
            "group.protocol=" + protocol,
            "auto.offset.reset=" + policy,
            "auto.commit.interval.ms=5",
            protocol.equals("classic") ? "heartbeat.interval.ms=20" : "client.id=new");
    List<String> events = new ArrayList<>();
    consumer.subscribe(List.of("orders"), recordingTo(events));
    eventually()
        .until(
            () ->
                consumer.poll(Duration.ofMillis(10)).isEmpty() && !consumer.assignment().isEmpty());
    consumer.position(ORDERS);

    for (int round = 0; round < 4; round++) {
      // More records than last time are there before the consumer polls, so its old offset is in
      // range.
      String[] values =
          IntStream.rangeClosed(0, round + 1).mapToObj(i -> "tea " + i).toArray(String[]::new);
      write(producer, values);
      assertThat(read(consumer, values.length)).as("round " + round).containsExactly(values);
      consumer.commitSync();
      assertThat(consumer.committed(Set.of(ORDERS)).get(ORDERS).offset()).isEqualTo(values.length);
      kafka.moveLeader("orders", 0, 1 + round % brokers);
      kafka.reset();
    }

    assertThat(events).containsExactly("assigned [orders-0]");
  }

  private static ConsumerRebalanceListener recordingTo(List<String> events) {
    return new ConsumerRebalanceListener() {
      @Override
      public void onPartitionsRevoked(Collection<TopicPartition> partitions) {
        events.add("revoked " + partitions);
      }

      @Override
      public void onPartitionsAssigned(Collection<TopicPartition> partitions) {
        if (!partitions.isEmpty()) {
          events.add("assigned " + partitions);
        }
      }
    };
  }

  @ParameterizedTest
  @ValueSource(strings = {"classic", "consumer"})
  void aConsumerThatClosesAfterAResetLeavesNoOffsetAndNoGroup(String protocol) throws Exception {
    start(cluster(1));
    write(producer(), "tea", "milk");
    var consumer = member("billing", "group.protocol=" + protocol);
    read(consumer, 2);

    kafka.reset();
    consumer.commitSync();
    consumer.commitSync(Map.of(ORDERS, new OffsetAndMetadata(2)));
    consumer.close();

    assertThat(admin().listGroups().all().get()).isEmpty();
  }

  @Test
  void aNewMemberDoesNotWaitForOneThatWasAbandoned() {
    start(cluster(1));
    write(producer(), "tea");
    read(member("billing", "heartbeat.interval.ms=40000"), 1);

    kafka.reset();
    write(producer(), "milk");

    assertThat(read(member("billing"), 1)).containsExactly("milk");
  }

  @Test
  void aSeekAfterAResetIsHonoured() {
    start(cluster(1));
    var producer = producer();
    var consumer = consumer();
    consumer.assign(List.of(ORDERS));
    write(producer, "a", "b", "c");
    read(consumer, 3);
    consumer.poll(SHORT_TIMEOUT);

    kafka.reset();
    write(producer, "d", "e", "f");
    consumer.seek(ORDERS, 1);

    assertThat(read(consumer, 2)).containsExactly("e", "f");
  }

  @ParameterizedTest
  @CsvSource({"1, 4.4", "3, 4.4", "3, 3.6"})
  void anOpenTransactionalProducerCarriesOn(int brokers, String release) {
    start(cluster(brokers).poseAs(release));
    var producer = producer("transactional.id=till");
    producer.initTransactions();
    for (int round = 0; round < 3; round++) {
      producer.beginTransaction();
      write(producer, "tea");
      producer.commitTransaction();
      assertThat(storedValues()).containsExactly("tea");
      kafka.reset();
      kafka.reset();
    }

    producer.beginTransaction();
    write(producer, "before");
    kafka.reset();
    producer.abortTransaction();
    producer.beginTransaction();
    write(producer, "after");
    producer.commitTransaction();

    assertThat(storedValues()).containsExactly("after");
  }

  @Test
  void aTransactionOfTheOlderProtocolThatSpansAResetCommitsWhatCameAfterIt() {
    start(cluster(3).poseAs("3.6"));
    var producer = producer("transactional.id=till");
    producer.initTransactions();
    producer.beginTransaction();
    write(producer, "before");

    kafka.reset();
    write(producer, "after");
    producer.commitTransaction();

    assertThat(storedValues()).containsExactly("after");
  }

  @Test
  void aWriteThatARuleWasDelayingIsGoneToo() {
    start(cluster(1));
    RequestRule rule = kafka.requests("Produce").delay(Duration.ofHours(1));
    Future<RecordMetadata> delayed = send(producer(), "tea");
    eventually().until(() -> rule.hits() == 1);

    kafka.reset();

    assertThat(delayed).succeedsWithin(Duration.ofSeconds(30));
    assertThat(storedValues()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 2})
  void aConsumerThatReadsFromAFollowerStartsAgainAfterTheSeeds(int readBefore, @TempDir Path dir)
      throws Exception {
    Path seeds = Files.writeString(dir.resolve("seed.jsonl"), "{\"topic\": \"orders\"}");
    start(
        cluster(2)
            .seed(seeds)
            .setting("broker.rack", "a,b")
            .setting(
                "replica.selector.class",
                "org.apache.kafka.common.replica.RackAwareReplicaSelector"));
    String followersRack = kafka.leaderOf("orders", 0).id() == 1 ? "b" : "a";
    var consumer = consumer("auto.offset.reset=latest", "client.rack=" + followersRack);
    consumer.assign(List.of(ORDERS));
    RequestRule fetches =
        kafka.requests("Fetch").atBroker(followers().get(0).id()).delay(Duration.ofMillis(1));
    eventually().until(() -> consumer.poll(Duration.ofMillis(10)).isEmpty() && fetches.hits() > 1);
    var producer = producer();
    write(producer, Collections.nCopies(readBefore, "old").toArray(String[]::new));
    read(consumer, readBefore);

    kafka.reset();
    write(producer, "a", "b", "c");

    assertThat(read(consumer, 3)).containsExactly("a", "b", "c");
  }
}
