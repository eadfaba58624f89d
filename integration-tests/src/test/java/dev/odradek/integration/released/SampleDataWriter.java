package dev.odradek.integration.released;

import static dev.odradek.protocol.ErrorCode.NONE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.odradek.compat.BrokerTestBase;
import dev.odradek.compat.ResourceConfigs;
import dev.odradek.compat.TestBatch;
import dev.odradek.compat.WireClassicMember;
import dev.odradek.compat.WireClient;
import dev.odradek.compat.WireConsumerMember;
import dev.odradek.compat.WireTopic;
import dev.odradek.compat.WireTxnProducer;
import dev.odradek.protocol.compression.Compression;
import dev.odradek.protocol.message.FindCoordinatorRequest;
import dev.odradek.protocol.message.FindCoordinatorResponse;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ScramCredentialInfo;
import org.apache.kafka.clients.admin.ScramMechanism;
import org.apache.kafka.clients.admin.UserScramCredentialUpsertion;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.quota.ClientQuotaAlteration;
import org.apache.kafka.common.quota.ClientQuotaEntity;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;

/** Makes a broker store a little of every kind of data that it can store. */
record SampleDataWriter(String address, Admin admin, WireClient wire) {
  /** With this config nothing expires, however old the fixture is when it is opened. */
  static final Map<String, String> CONFIG =
      Map.of(
          "authorizer.class.name", "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
          "super.users", "User:ANONYMOUS",
          "log.retention.ms", "-1",
          "log.cleaner.backoff.ms", "50",
          "log.cleaner.delete.retention.ms", String.valueOf(Long.MAX_VALUE / 4),
          "producer.id.expiration.check.interval.ms", String.valueOf(Integer.MAX_VALUE),
          "offsets.topic.num.partitions", "1",
          "transaction.state.log.num.partitions", "1");

  static void fill(String address) throws Exception {
    try (Admin admin = Admin.create(Map.of("bootstrap.servers", address));
        var wire = new WireClient(address, null)) {
      var writer = new SampleDataWriter(address, admin, wire);
      WireTopic orders = writer.addRecords();
      writer.addCompactedRecords();
      writer.addGroups(orders);
      writer.addConfigs();
      writer.addAccess();
    }
  }

  private WireTopic addRecords() {
    WireTopic orders =
        WireTopic.create(wire, "orders", 2, "index.interval.bytes=0").append("deleted", "héllo");
    for (Compression codec : Compression.values()) {
      assertThat(orders.produce(TestBatch.of(codec, codec.name(), "again")).errorCode())
          .isEqualTo(NONE);
    }
    orders.produce(
        TestBatch.of("idempotent").withProducer(orders.newProducerId(), 0, 0),
        TestBatch.of("elsewhere"));
    assertThat(orders.deleteRecordsBefore(1, 0).errorCode()).isEqualTo(NONE);
    WireTopic.create(wire, "gone", 1).append("a").delete();
    return orders;
  }

  private void addCompactedRecords() {
    WireTopic prices =
        WireTopic.create(wire, "prices", 1, "cleanup.policy=compact", "max.compaction.lag.ms=1");
    prices.produce(TestBatch.keyed(Compression.NONE, 1000, "tea=1", "milk=2", "rum=3"));
    prices.produce(TestBatch.keyed(Compression.GZIP, 2000, "tea=4", "rum"));
    BrokerTestBase.eventually()
        .until(() -> prices.keyedRecords().equals(List.of("milk=2", "tea=4", "rum")));
  }

  private void addGroups(WireTopic orders) {
    WireClassicMember classic =
        new WireClassicMember(wire, "classic")
            .findCoordinator()
            .withInstanceId("static")
            .formStableGroup();
    new WireConsumerMember(new WireClassicMember(wire, "consumers"), orders)
        .join()
        .acknowledgeAssignment();
    admin
        .alterConsumerGroupOffsets(
            "idle", Map.of(new TopicPartition("orders", 1), new OffsetAndMetadata(1, "note")))
        .all()
        .toCompletionStage()
        .toCompletableFuture()
        .join();
    for (boolean hasEpochPerTransaction : List.of(false, true)) {
      var producer =
          new WireTxnProducer("teller-" + hasEpochPerTransaction, hasEpochPerTransaction);
      producer.wire = wire;
      BrokerTestBase.eventually()
          .until(
              () ->
                  wire.send(new FindCoordinatorRequest().key("teller").keyType((byte) 1), 3)
                          .receive(FindCoordinatorResponse.class)
                          .errorCode()
                      == NONE);
      producer.start().write(orders, "committed").writeOffset(classic, orders, 3).finish(true);
      producer.write(orders, "aborted").writeOffset(classic, orders, 9).finish(false);
    }
  }

  private void addConfigs() {
    ResourceConfigs.ofBroker(admin, "1").set("log.index.interval.bytes=1000");
    ResourceConfigs.ofBroker(admin, "").set("log.cleaner.min.cleanable.ratio=0.4");
    ResourceConfigs.ofLoggers(admin, "1").set("io.netty=ERROR");
    new ResourceConfigs(admin, new ConfigResource(ConfigResource.Type.GROUP, "consumers"))
        .set("consumer.session.timeout.ms=60000");
  }

  private void addAccess() throws Exception {
    var entry = new AccessControlEntry("User:ann", "*", AclOperation.READ, AclPermissionType.ALLOW);
    admin
        .createAcls(
            List.of(
                new AclBinding(
                    new ResourcePattern(ResourceType.TOPIC, "orders", PatternType.LITERAL), entry),
                new AclBinding(
                    new ResourcePattern(ResourceType.GROUP, "a/b.", PatternType.PREFIXED), entry)))
        .all()
        .get();
    admin
        .alterClientQuotas(
            Stream.of(
                    Map.of("user", "ann"),
                    Map.of("client-id", "a b"),
                    Map.of("user", "ann", "client-id", "a b"))
                .map(
                    entity ->
                        new ClientQuotaAlteration(
                            new ClientQuotaEntity(entity),
                            List.of(new ClientQuotaAlteration.Op("producer_byte_rate", 1e6))))
                .toList())
        .all()
        .get();
    admin
        .alterUserScramCredentials(
            List.of(
                new UserScramCredentialUpsertion(
                    "ann", new ScramCredentialInfo(ScramMechanism.SCRAM_SHA_256, 4096), "secret")))
        .all()
        .get();
  }
}
