package dev.odradek.compat.differential;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.odradek.protocol.message.ApiKey;
import dev.odradek.protocol.message.ApiVersionsRequest;
import dev.odradek.protocol.message.ConsumerGroupDescribeRequest;
import dev.odradek.protocol.message.DeleteGroupsRequest;
import dev.odradek.protocol.message.DescribeClusterRequest;
import dev.odradek.protocol.message.DescribeGroupsRequest;
import dev.odradek.protocol.message.FindCoordinatorRequest;
import dev.odradek.protocol.message.ListGroupsRequest;
import dev.odradek.protocol.message.SaslAuthenticateRequest;
import dev.odradek.protocol.message.SaslHandshakeRequest;
import dev.odradek.protocol.wire.Message;
import java.util.List;

/** Makes up a valid request of any API, from what one broker has answered so far. */
final class Requests {
  private final Cast cast;
  private final TopicSteps topics;
  private final WriteSteps writes;
  private final ReadSteps reads;
  private final MemberSteps members;
  private final OffsetSteps offsets;
  private final TransactionSteps transactions;
  private final SettingSteps settings;
  private final SecuritySteps security;

  Requests(Cast cast, Theme theme) {
    this.cast = cast;
    topics = new TopicSteps(cast);
    members = new MemberSteps(cast);
    offsets = new OffsetSteps(cast, members);
    transactions = new TransactionSteps(cast, theme == Theme.TRANSACTIONS);
    writes = new WriteSteps(cast, transactions);
    reads = new ReadSteps(cast);
    settings = new SettingSteps(cast);
    security = new SecuritySteps(cast);
  }

  Step opening() {
    return topics.createFirst();
  }

  Step next(ApiKey key, int version) {
    return switch (key) {
      case PRODUCE -> writes.produce(version);
      case DELETE_RECORDS -> writes.deleteRecords();
      case FETCH -> reads.fetch();
      case LIST_OFFSETS -> reads.listOffsets();
      case OFFSET_FOR_LEADER_EPOCH -> reads.endOfEpoch();
      case DESCRIBE_PRODUCERS -> reads.describeProducers();
      case METADATA -> topics.metadata(version);
      case CREATE_TOPICS -> topics.create();
      case DELETE_TOPICS -> topics.delete();
      case CREATE_PARTITIONS -> topics.grow();
      case DESCRIBE_TOPIC_PARTITIONS -> topics.describe();
      case DESCRIBE_LOG_DIRS -> topics.describeFolders();
      case ALTER_REPLICA_LOG_DIRS -> topics.moveToFolder();
      case ELECT_LEADERS -> topics.elect();
      case ALTER_PARTITION_REASSIGNMENTS -> topics.reassign();
      case LIST_PARTITION_REASSIGNMENTS -> topics.listReassignments();
      case JOIN_GROUP -> members.join();
      case SYNC_GROUP -> members.sync();
      case HEARTBEAT -> members.heartbeat();
      case LEAVE_GROUP -> members.leave();
      case CONSUMER_GROUP_HEARTBEAT -> members.consumerHeartbeat();
      case OFFSET_COMMIT -> offsets.commit();
      case OFFSET_FETCH -> offsets.fetch();
      case OFFSET_DELETE -> offsets.delete();
      case INIT_PRODUCER_ID -> transactions.init();
      case ADD_PARTITIONS_TO_TXN -> transactions.addPartitions();
      case ADD_OFFSETS_TO_TXN -> transactions.addOffsets();
      case TXN_OFFSET_COMMIT -> transactions.commitOffsets();
      case END_TXN -> transactions.end();
      case WRITE_TXN_MARKERS -> transactions.writeMarkers();
      case DESCRIBE_TRANSACTIONS -> transactions.describe();
      case LIST_TRANSACTIONS -> transactions.list();
      case DESCRIBE_CONFIGS -> settings.describe();
      case ALTER_CONFIGS -> settings.replace();
      case INCREMENTAL_ALTER_CONFIGS -> settings.change();
      case LIST_CONFIG_RESOURCES -> settings.listResources();
      case CREATE_ACLS -> security.createAcls();
      case DESCRIBE_ACLS -> security.describeAcls();
      case DELETE_ACLS -> security.deleteAcls();
      case ALTER_CLIENT_QUOTAS -> security.alterQuotas();
      case DESCRIBE_CLIENT_QUOTAS -> security.describeQuotas();
      case ALTER_USER_SCRAM_CREDENTIALS -> security.alterCredentials();
      case DESCRIBE_USER_SCRAM_CREDENTIALS -> security.describeCredentials();
      default -> Step.of(plain(key));
    };
  }

  private Message plain(ApiKey key) {
    return switch (key) {
      case API_VERSIONS ->
          new ApiVersionsRequest().clientSoftwareName("test").clientSoftwareVersion("1.0");
      case DESCRIBE_CLUSTER ->
          new DescribeClusterRequest()
              .includeClusterAuthorizedOperations(cast.oneIn(2))
              .includeFencedBrokers(cast.oneIn(2));
      case FIND_COORDINATOR ->
          new FindCoordinatorRequest()
              .key(cast.group())
              .coordinatorKeys(cast.some(cast::group))
              .keyType((byte) cast.dice.nextInt(2));
      case DESCRIBE_GROUPS ->
          new DescribeGroupsRequest()
              .groups(cast.some(cast::group))
              .includeAuthorizedOperations(cast.oneIn(2));
      case CONSUMER_GROUP_DESCRIBE ->
          new ConsumerGroupDescribeRequest()
              .groupIds(cast.some(cast::group))
              .includeAuthorizedOperations(cast.oneIn(2));
      case DELETE_GROUPS -> new DeleteGroupsRequest().groupsNames(cast.some(cast::group));
      case LIST_GROUPS ->
          new ListGroupsRequest()
              .statesFilter(
                  cast.oneIn(2)
                      ? List.of()
                      : cast.some(
                          () ->
                              cast.any(
                                  "Stable",
                                  "empty",
                                  " Stable ",
                                  "Reconciling",
                                  "CompletingRebalance",
                                  "none")))
              .typesFilter(
                  cast.oneIn(2)
                      ? List.of()
                      : cast.some(() -> cast.any("classic", "Consumer", "share", "none")));
      case SASL_HANDSHAKE -> new SaslHandshakeRequest().mechanism("PLAIN");
      case SASL_AUTHENTICATE -> new SaslAuthenticateRequest().authBytes("\0a\0b".getBytes(UTF_8));
      default -> throw new IllegalArgumentException("Nothing makes up " + key);
    };
  }
}
