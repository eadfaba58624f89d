package dev.odradek.integration.security;

import static dev.odradek.protocol.ErrorCode.BROKER_ID_NOT_REGISTERED;
import static dev.odradek.protocol.ErrorCode.CLUSTER_AUTHORIZATION_FAILED;
import static dev.odradek.protocol.ErrorCode.ELECTION_NOT_NEEDED;
import static dev.odradek.protocol.ErrorCode.GROUP_AUTHORIZATION_FAILED;
import static dev.odradek.protocol.ErrorCode.INVALID_RECORD_STATE;
import static dev.odradek.protocol.ErrorCode.NONE;
import static dev.odradek.protocol.ErrorCode.TOPIC_AUTHORIZATION_FAILED;
import static dev.odradek.protocol.ErrorCode.TRANSACTIONAL_ID_AUTHORIZATION_FAILED;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import dev.odradek.compat.AclRules;
import dev.odradek.compat.TestBatch;
import dev.odradek.compat.WireClassicMember;
import dev.odradek.compat.WireConsumerMember;
import dev.odradek.compat.WireShareMember;
import dev.odradek.compat.WireTopic;
import dev.odradek.compat.WireTxnProducer;
import dev.odradek.integration.MessageReflection;
import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.Uuid;
import dev.odradek.protocol.interbroker.InterBrokerClient;
import dev.odradek.protocol.message.ApiKey;
import dev.odradek.protocol.message.ApiVersionsRequest;
import dev.odradek.protocol.message.ApiVersionsResponse;
import dev.odradek.protocol.message.ListGroupsRequest;
import dev.odradek.protocol.message.ListGroupsResponse;
import dev.odradek.protocol.wire.BufferedRecords;
import dev.odradek.protocol.wire.Message;
import dev.odradek.server.request.Route;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Tests every API that the broker serves: its listed permissions are enough, and each of them is
 * needed.
 */
class ApiAuthorizationTest extends SecuredTestBase {
  private static final Optional<?> NULL = Optional.empty();
  private static final Map<String, String> NAMES =
      Map.of(
          "Topic",
          "orders...",
          "Group",
          "team...",
          "TransactionalId",
          "till",
          "Cluster",
          "kafka-cluster");
  private static final Map<String, ErrorCode> DENIALS =
      Map.of(
          "Topic",
          TOPIC_AUTHORIZATION_FAILED,
          "Group",
          GROUP_AUTHORIZATION_FAILED,
          "TransactionalId",
          TRANSACTIONAL_ID_AUTHORIZATION_FAILED,
          "Cluster",
          CLUSTER_AUTHORIZATION_FAILED);

  /**
   * APIs that leave an unauthorized resource out of their list instead of returning an error, with
   * the name that must be missing.
   */
  private static final Map<ApiKey, String> LISTED =
      Map.of(ApiKey.LIST_GROUPS, "team", ApiKey.LIST_TRANSACTIONS, "till");

  private static final Set<ApiKey> BEFORE_AUTHENTICATION =
      Set.of(ApiKey.API_VERSIONS, ApiKey.SASL_HANDSHAKE, ApiKey.SASL_AUTHENTICATE);

  /** These need a session or a topology. The streams APIs are in {@link StreamsAclTest}. */
  private static final Set<ApiKey> TESTED_APART =
      Set.of(
          ApiKey.SHARE_ACKNOWLEDGE, ApiKey.STREAMS_GROUP_HEARTBEAT, ApiKey.STREAMS_GROUP_DESCRIBE);

  /**
   * An API, the permissions that it needs, and the field values with which its request succeeds.
   */
  record Row(ApiKey key, List<String> needs, Map<String, Object> values, int from, int to) {
    Row versions(int first, int last) {
      return new Row(key, needs, values, first, Math.min(last, to));
    }

    @Override
    public String toString() {
      return key.title() + " needs " + needs;
    }
  }

  private static Row row(ApiKey key, String needs, Object... pairs) {
    Map<String, Object> values = new HashMap<>();
    for (int i = 0; i < pairs.length; i += 2) {
      values.put((String) pairs[i], pairs[i + 1]);
    }
    return new Row(
        key,
        needs.isEmpty() ? List.of() : List.of(needs.split(", ")),
        values,
        Route.lowestVersion(key),
        key.highestVersion());
  }

  static List<Row> rows() {
    byte one = 1;
    byte topic = 2;
    return List.of(
        row(ApiKey.PRODUCE, "Write Topic", "transactionalId", NULL, "acks", (short) 1),
        row(
                ApiKey.PRODUCE,
                "Write TransactionalId, Write Topic",
                "acks",
                (short) 1,
                "records",
                new BufferedRecords(TestBatch.of("third").inTransaction().bytes()))
            .versions(3, 99),
        row(
            ApiKey.FETCH,
            "Read Topic",
            "partitionMaxBytes",
            1000,
            "forgottenTopicsData",
            List.of()),
        row(ApiKey.LIST_OFFSETS, "Describe Topic", "replicaId", -1),
        row(ApiKey.OFFSET_FOR_LEADER_EPOCH, "Describe Topic"),
        row(ApiKey.DESCRIBE_PRODUCERS, "Read Topic"),
        row(ApiKey.DELETE_RECORDS, "Delete Topic", "offset", 1L),
        row(ApiKey.METADATA, "Describe Topic", "topicId", Uuid.ZERO),
        row(ApiKey.METADATA, "Describe Topic", "name", NULL).versions(12, 99),
        row(
            ApiKey.METADATA,
            "Create Topic, Describe Topic",
            "topicId",
            Uuid.ZERO,
            "name",
            "orders-new"),
        row(ApiKey.DESCRIBE_CLUSTER, ""),
        row(ApiKey.DESCRIBE_TOPIC_PARTITIONS, "Describe Topic"),
        row(
            ApiKey.CREATE_TOPICS,
            "Create Topic",
            "CreatableTopic.name",
            "orders-new",
            "numPartitions",
            1,
            "replicationFactor",
            (short) 1,
            "assignments",
            List.of(),
            "configs",
            List.of()),
        row(ApiKey.CREATE_PARTITIONS, "Alter Topic", "count", 2, "assignments", NULL),
        row(ApiKey.DELETE_TOPICS, "Delete Topic", "topicId", Uuid.ZERO, "topicNames", "orders"),
        row(ApiKey.DELETE_TOPICS, "Delete Topic", "name", NULL).versions(6, 99),
        row(ApiKey.ELECT_LEADERS, "Alter Cluster"),
        row(ApiKey.ALTER_PARTITION_REASSIGNMENTS, "Alter Cluster", "replicas", 1),
        row(ApiKey.LIST_PARTITION_REASSIGNMENTS, "Describe Cluster"),
        row(ApiKey.DESCRIBE_QUORUM, "Describe Cluster", "topicName", "__cluster_metadata"),
        row(ApiKey.UNREGISTER_BROKER, "Alter Cluster"),
        row(ApiKey.UPDATE_FEATURES, "Alter Cluster", "feature", "kraft.version"),
        row(ApiKey.DESCRIBE_LOG_DIRS, "Describe Cluster").versions(3, 99),
        row(ApiKey.ALTER_REPLICA_LOG_DIRS, "Alter Cluster"),
        row(ApiKey.FIND_COORDINATOR, "Describe Group", "key", "team", "coordinatorKeys", "team"),
        row(
                ApiKey.FIND_COORDINATOR,
                "Describe TransactionalId",
                "keyType",
                one,
                "key",
                "till",
                "coordinatorKeys",
                "till")
            .versions(1, 99),
        row(
            ApiKey.JOIN_GROUP,
            "Read Group",
            "sessionTimeoutMs",
            10_000,
            "protocolType",
            "consumer",
            "groupId",
            "team-new",
            "memberId",
            "",
            "groupInstanceId",
            "i"),
        row(ApiKey.SYNC_GROUP, "Read Group", "protocolType", "connect", "protocolName", "default"),
        row(ApiKey.HEARTBEAT, "Read Group"),
        row(ApiKey.LEAVE_GROUP, "Read Group"),
        row(
            ApiKey.CONSUMER_GROUP_HEARTBEAT,
            "Read Group, Describe Topic",
            "groupId",
            "team-new",
            "rebalanceTimeoutMs",
            1000,
            "subscribedTopicNames",
            "orders",
            "topicPartitions",
            List.of()),
        row(
            ApiKey.CONSUMER_GROUP_DESCRIBE,
            "Describe Group, Describe Topic",
            "groupIds",
            "team-modern"),
        row(
            ApiKey.SHARE_GROUP_HEARTBEAT,
            "Read Group, Describe Topic",
            "groupId",
            "team-new",
            "memberId",
            "m",
            "subscribedTopicNames",
            "orders"),
        row(
            ApiKey.SHARE_GROUP_DESCRIBE,
            "Describe Group, Describe Topic",
            "groupIds",
            "team-share"),
        row(
            ApiKey.SHARE_FETCH,
            "Read Group, Read Topic",
            "groupId",
            "team-share",
            "memberId",
            "m",
            "maxRecords",
            1,
            "acknowledgementBatches",
            List.of(),
            "forgottenTopicsData",
            List.of()),
        row(
            ApiKey.DESCRIBE_SHARE_GROUP_OFFSETS,
            "Describe Group, Describe Topic",
            "groupId",
            "team-share-idle",
            "topicName",
            "orders"),
        row(
            ApiKey.ALTER_SHARE_GROUP_OFFSETS,
            "Read Group, Read Topic",
            "groupId",
            "team-share-idle",
            "topicName",
            "orders"),
        row(
            ApiKey.DELETE_SHARE_GROUP_OFFSETS,
            "Delete Group, Read Topic",
            "groupId",
            "team-share-idle",
            "topicName",
            "orders"),
        row(ApiKey.OFFSET_COMMIT, "Read Group, Read Topic"),
        row(ApiKey.OFFSET_FETCH, "Describe Group, Describe Topic", "memberId", NULL),
        row(ApiKey.OFFSET_DELETE, "Delete Group, Read Topic", "groupId", "team-idle"),
        row(ApiKey.LIST_GROUPS, "Describe Group"),
        row(ApiKey.DESCRIBE_GROUPS, "Describe Group", "groups", "team"),
        row(ApiKey.DELETE_GROUPS, "Delete Group", "groupsNames", "team-idle"),
        row(ApiKey.INIT_PRODUCER_ID, "IdempotentWrite Cluster", "transactionalId", NULL),
        row(ApiKey.INIT_PRODUCER_ID, "Write TransactionalId", "transactionTimeoutMs", 1000),
        row(ApiKey.ADD_PARTITIONS_TO_TXN, "Write TransactionalId, Write Topic").versions(0, 3),
        row(ApiKey.ADD_PARTITIONS_TO_TXN, "ClusterAction Cluster").versions(4, 99),
        row(ApiKey.ADD_OFFSETS_TO_TXN, "Write TransactionalId, Read Group"),
        row(ApiKey.TXN_OFFSET_COMMIT, "Write TransactionalId, Read Group, Read Topic"),
        row(ApiKey.END_TXN, "Write TransactionalId"),
        row(ApiKey.WRITE_TXN_MARKERS, "ClusterAction Cluster"),
        row(ApiKey.DESCRIBE_TRANSACTIONS, "Describe TransactionalId", "transactionalIds", "till"),
        row(ApiKey.LIST_TRANSACTIONS, "Describe TransactionalId"),
        row(ApiKey.DESCRIBE_CONFIGS, "DescribeConfigs Topic", "resourceType", topic),
        row(
            ApiKey.DESCRIBE_CONFIGS,
            "DescribeConfigs Cluster",
            "resourceType",
            (byte) 4,
            "resourceName",
            "1"),
        row(
                ApiKey.DESCRIBE_CONFIGS,
                "DescribeConfigs Group",
                "resourceType",
                (byte) 32,
                "resourceName",
                "team")
            .versions(1, 99),
        row(
            ApiKey.ALTER_CONFIGS,
            "AlterConfigs Topic",
            "resourceType",
            topic,
            "name",
            "retention.ms",
            "value",
            "5"),
        row(
            ApiKey.INCREMENTAL_ALTER_CONFIGS,
            "AlterConfigs Topic",
            "resourceType",
            topic,
            "name",
            "retention.ms",
            "value",
            "5"),
        row(
            ApiKey.INCREMENTAL_ALTER_CONFIGS,
            "AlterConfigs Cluster",
            "resourceType",
            (byte) 8,
            "resourceName",
            "1",
            "name",
            "io.netty",
            "value",
            "WARN"),
        row(ApiKey.LIST_CONFIG_RESOURCES, "DescribeConfigs Cluster"),
        row(
            ApiKey.DESCRIBE_ACLS,
            "Describe Cluster",
            "resourceTypeFilter",
            one,
            "operation",
            one,
            "permissionType",
            one),
        row(
            ApiKey.CREATE_ACLS,
            "Alter Cluster",
            "creations",
            AclRules.creation("bob", "All Topic *")),
        row(
            ApiKey.DELETE_ACLS,
            "Alter Cluster",
            "resourceTypeFilter",
            one,
            "resourceNameFilter",
            NULL,
            "patternTypeFilter",
            one,
            "principalFilter",
            NULL,
            "hostFilter",
            NULL,
            "operation",
            one,
            "permissionType",
            one),
        row(ApiKey.DESCRIBE_USER_SCRAM_CREDENTIALS, "Describe Cluster", "users", NULL),
        row(
            ApiKey.ALTER_USER_SCRAM_CREDENTIALS,
            "Alter Cluster",
            "deletions",
            List.of(),
            "mechanism",
            one,
            "iterations",
            4096,
            "salt",
            new byte[16],
            "saltedPassword",
            new byte[32]),
        row(ApiKey.DESCRIBE_CLIENT_QUOTAS, "DescribeConfigs Cluster", "components", List.of()),
        row(
            ApiKey.ALTER_CLIENT_QUOTAS,
            "AlterConfigs Cluster",
            "entityType",
            "user",
            "entityName",
            "bob",
            "key",
            "producer_byte_rate",
            "value",
            1000.0));
  }

  @Test
  void everyServedApiHasARow() {
    var served =
        unauthenticated()
            .send(new ApiVersionsRequest(), 0)
            .receive(ApiVersionsResponse.class)
            .apiKeys();

    assertThat(
            served.stream()
                .map(each -> ApiKey.of(each.apiKey()))
                .filter(key -> !BEFORE_AUTHENTICATION.contains(key) && !TESTED_APART.contains(key)))
        .hasSameElementsAs(rows().stream().map(Row::key).toList());
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("rows")
  void onlyAnAuthenticatedPrincipalWithEveryPermissionIsServed(Row row) throws Exception {
    Map<String, Object> values = createResources();
    values.putAll(row.values());
    Message request = MessageReflection.request(row.key(), values);
    List<String> users = List.of("bob", "carol", "dave");
    for (int i = 0; i < row.needs().size(); i++) {
      grantAllBut(row.needs().get(i), users.get(i), row);
    }
    grantAllBut("", "alice", row);
    Object before = state();

    for (int version = row.from(); version <= row.to(); version++) {
      assertThat(unauthenticated().send(request, version).isClosedByBroker()).isTrue();
      for (int i = 0; i < row.needs().size(); i++) {
        assertDenied(
            as(users.get(i)).send(request, version).receive(Message.class),
            row,
            row.needs().get(i),
            version);
      }
    }

    assertThat(state()).isEqualTo(before);
    Message answer = as("alice").send(request, row.to()).receive(Message.class);
    assertThat(MessageReflection.errorsIn(answer))
        .isSubsetOf(
            Set.of(
                ELECTION_NOT_NEEDED,
                BROKER_ID_NOT_REGISTERED,
                row.key() == ApiKey.CREATE_TOPICS ? TOPIC_AUTHORIZATION_FAILED : NONE));
    assertThat(MessageReflection.valuesIn(answer))
        .containsAll(Stream.ofNullable(LISTED.get(row.key())).toList());
  }

  @Test
  void shareAcknowledgeNeedsReadOnTheGroupAndTheTopic() {
    WireTopic orders = WireTopic.create(connect(), "orders", 1);
    var member = new WireShareMember(orders.over(as("bob")), "team");
    assertThat(member.acknowledge(0, 0, WireShareMember.ACCEPT))
        .isEqualTo(GROUP_AUTHORIZATION_FAILED);
    grant("bob", "Read Group team");
    member.send(member.fetchRequest(0));

    assertThat(member.acknowledge(0, 0, WireShareMember.ACCEPT))
        .isEqualTo(TOPIC_AUTHORIZATION_FAILED);
    grant("bob", "Read Topic orders");
    assertThat(member.acknowledge(0, 0, WireShareMember.ACCEPT)).isEqualTo(INVALID_RECORD_STATE);
  }

  @ParameterizedTest
  @EnumSource(mode = EnumSource.Mode.MATCH_ALL, names = ".*_SHARE_GROUP_STATE")
  void onlyBrokersReachAShareCoordinator(ApiKey key) throws Exception {
    grant("bob", "All Group *", "All Topic *");

    Message response =
        as("bob")
            .withClientId(InterBrokerClient.CLIENT_ID)
            .send(MessageReflection.request(key, Map.of("groupId", "team")))
            .receive(Message.class);

    assertThat(MessageReflection.errorsIn(response)).containsExactly(CLUSTER_AUTHORIZATION_FAILED);
  }

  private void grantAllBut(String missing, String user, Row row) {
    grant(
        user,
        row.needs().stream()
            .filter(need -> !need.equals(missing))
            .map(need -> need + " " + NAMES.get(typeIn(need)))
            .toArray(String[]::new));
  }

  private static String typeIn(String need) {
    return need.substring(need.indexOf(' ') + 1);
  }

  private static void assertDenied(Message answer, Row row, String missing, int version) {
    if (LISTED.containsKey(row.key())) {
      assertThat(MessageReflection.valuesIn(answer)).doesNotContain(LISTED.get(row.key()));
    } else {
      assertThat(MessageReflection.errorsIn(answer))
          .as("v%d without %s", version, missing)
          .containsExactly(DENIALS.get(typeIn(missing)));
    }
  }

  /**
   * Creates a topic, an open transaction and groups of each kind, and returns the field values that
   * refer to them.
   */
  private Map<String, Object> createResources() {
    WireTopic orders = WireTopic.create(connect(), "orders", 1).append("first");
    WireClassicMember member =
        new WireClassicMember(connect(), "team").findCoordinator().formStableGroup();
    assertThat(new WireClassicMember(connect(), "team-idle").findCoordinator().commit(orders, 1))
        .isEqualTo(NONE);
    new WireConsumerMember(
            new WireClassicMember(connect(), "team-modern").findCoordinator(), orders)
        .join();
    new WireShareMember(orders, "team-share").join();
    new WireShareMember(orders, "team-share-idle").join().leave();
    WireTxnProducer producer =
        reconnect(new WireTxnProducer("till", true)).start().write(orders, "second");
    Map<String, Object> values = new HashMap<>();
    Stream.of("name", "topic", "resourceName").forEach(field -> values.put(field, "orders"));
    Stream.of("transactionalId", "v3AndBelowTransactionalId")
        .forEach(field -> values.put(field, "till"));
    Stream.of("producerId", "v3AndBelowProducerId")
        .forEach(field -> values.put(field, producer.id));
    Stream.of("producerEpoch", "v3AndBelowProducerEpoch")
        .forEach(field -> values.put(field, producer.epoch));
    Stream.of("generationId", "generationIdOrMemberEpoch")
        .forEach(field -> values.put(field, member.generation));
    values.putAll(
        Map.of(
            "topicId",
            orders.id(),
            "groupId",
            "team",
            "memberId",
            member.id,
            "path",
            dir.toString(),
            "timeoutMs",
            30_000,
            "records",
            new BufferedRecords(TestBatch.of("third").bytes())));
    return values;
  }

  /**
   * Returns the sizes of all stored files, and the list of groups, whose members may exist only in
   * memory.
   */
  private Object state() throws IOException {
    var groups = connect().send(new ListGroupsRequest()).receive(ListGroupsResponse.class);
    try (Stream<Path> files = Files.walk(dir)) {
      return List.of(
          Set.copyOf(MessageReflection.valuesIn(groups)),
          files.collect(toMap(file -> file, file -> file.toFile().length())));
    }
  }
}
