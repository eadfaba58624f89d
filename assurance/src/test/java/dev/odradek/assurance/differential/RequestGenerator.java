package dev.odradek.assurance.differential;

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
import dev.odradek.protocol.message.ShareGroupDescribeRequest;
import dev.odradek.protocol.message.StreamsGroupDescribeRequest;
import dev.odradek.protocol.wire.Message;
import java.util.List;

/**
 * Generates a valid request for any API, using the ids and epochs that one broker has returned so
 * far.
 */
final class RequestGenerator {
  private final EpisodeContext context;
  private final TopicRequests topics;
  private final ClusterRequests cluster;
  private final WriteRequests writes;
  private final ReadRequests reads;
  private final GroupRequests members;
  private final OffsetRequests offsets;
  private final TransactionRequests transactions;
  private final ConfigRequests config;
  private final SecurityRequests security;
  private final StreamsGroupRequests streamsGroups;
  private final ShareGroupRequests shareGroups;
  private final ShareSessionRequests shareSessions;

  RequestGenerator(EpisodeContext context, ApiMix mix) {
    this.context = context;
    topics = new TopicRequests(context);
    cluster = new ClusterRequests(context);
    members = new GroupRequests(context);
    streamsGroups = new StreamsGroupRequests(context);
    offsets =
        new OffsetRequests(
            context, mix == ApiMix.STREAMS_GROUPS ? streamsGroups::member : members::member);
    transactions = new TransactionRequests(context, mix == ApiMix.TRANSACTIONS);
    writes = new WriteRequests(context, transactions);
    reads = new ReadRequests(context);
    config = new ConfigRequests(context);
    security = new SecurityRequests(context);
    shareGroups = new ShareGroupRequests(context);
    shareSessions = new ShareSessionRequests(context);
  }

  GeneratedRequest createFirstTopics() {
    return topics.createFirst();
  }

  GeneratedRequest startShareGroup() {
    return shareGroups.startAtZero();
  }

  GeneratedRequest loadSharePartitions() {
    return shareSessions.load();
  }

  GeneratedRequest next(ApiKey key, int version) {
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
      case DESCRIBE_LOG_DIRS -> topics.describeLogDirs();
      case ALTER_REPLICA_LOG_DIRS -> topics.alterReplicaLogDirs();
      case ELECT_LEADERS -> topics.elect();
      case ALTER_PARTITION_REASSIGNMENTS -> topics.reassign();
      case LIST_PARTITION_REASSIGNMENTS -> topics.listReassignments();
      case DESCRIBE_QUORUM -> cluster.describeQuorum();
      case UNREGISTER_BROKER -> cluster.unregisterBroker();
      case UPDATE_FEATURES -> cluster.updateFeatures();
      case JOIN_GROUP -> members.join();
      case SYNC_GROUP -> members.sync();
      case HEARTBEAT -> members.heartbeat();
      case LEAVE_GROUP -> members.leave();
      case CONSUMER_GROUP_HEARTBEAT -> members.consumerHeartbeat();
      case SHARE_GROUP_HEARTBEAT -> shareGroups.heartbeat();
      case DESCRIBE_SHARE_GROUP_OFFSETS -> shareGroups.describeOffsets();
      case ALTER_SHARE_GROUP_OFFSETS -> shareGroups.alterOffsets();
      case DELETE_SHARE_GROUP_OFFSETS -> shareGroups.deleteOffsets();
      case SHARE_FETCH -> shareSessions.fetch(version);
      case SHARE_ACKNOWLEDGE -> shareSessions.acknowledge(version);
      case STREAMS_GROUP_HEARTBEAT -> streamsGroups.heartbeat();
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
      case DESCRIBE_CONFIGS -> config.describe();
      case ALTER_CONFIGS -> config.replace();
      case INCREMENTAL_ALTER_CONFIGS -> config.change();
      case LIST_CONFIG_RESOURCES -> config.listResources();
      case CREATE_ACLS -> security.createAcls();
      case DESCRIBE_ACLS -> security.describeAcls();
      case DELETE_ACLS -> security.deleteAcls();
      case ALTER_CLIENT_QUOTAS -> security.alterQuotas();
      case DESCRIBE_CLIENT_QUOTAS -> security.describeQuotas();
      case ALTER_USER_SCRAM_CREDENTIALS -> security.alterCredentials();
      case DESCRIBE_USER_SCRAM_CREDENTIALS -> security.describeCredentials();
      default -> GeneratedRequest.of(plain(key));
    };
  }

  private Message plain(ApiKey key) {
    return switch (key) {
      case API_VERSIONS ->
          new ApiVersionsRequest().clientSoftwareName("test").clientSoftwareVersion("1.0");
      case DESCRIBE_CLUSTER ->
          new DescribeClusterRequest()
              .includeClusterAuthorizedOperations(context.oneIn(2))
              .includeFencedBrokers(context.oneIn(2));
      case FIND_COORDINATOR ->
          new FindCoordinatorRequest()
              .key(context.group())
              .coordinatorKeys(context.some(context::group))
              .keyType((byte) context.random.nextInt(2));
      case DESCRIBE_GROUPS ->
          new DescribeGroupsRequest()
              .groups(context.some(context::group))
              .includeAuthorizedOperations(context.oneIn(2));
      case CONSUMER_GROUP_DESCRIBE ->
          new ConsumerGroupDescribeRequest()
              .groupIds(context.some(context::group))
              .includeAuthorizedOperations(context.oneIn(2));
      case SHARE_GROUP_DESCRIBE ->
          new ShareGroupDescribeRequest()
              .groupIds(context.some(context::group))
              .includeAuthorizedOperations(context.oneIn(2));
      case STREAMS_GROUP_DESCRIBE ->
          new StreamsGroupDescribeRequest()
              .groupIds(context.some(context::group))
              .includeAuthorizedOperations(context.oneIn(2))
              .includeTopologyDescription(context.oneIn(4));
      case DELETE_GROUPS -> new DeleteGroupsRequest().groupsNames(context.some(context::group));
      case LIST_GROUPS ->
          new ListGroupsRequest()
              .statesFilter(
                  context.oneIn(2)
                      ? List.of()
                      : context.some(
                          () ->
                              context.any(
                                  "Stable",
                                  "empty",
                                  " Stable ",
                                  "Reconciling",
                                  "CompletingRebalance",
                                  "none")))
              .typesFilter(
                  context.oneIn(2)
                      ? List.of()
                      : context.some(
                          () -> context.any("classic", "Consumer", "share", "streams", "none")));
      case SASL_HANDSHAKE -> new SaslHandshakeRequest().mechanism("PLAIN");
      case SASL_AUTHENTICATE -> new SaslAuthenticateRequest().authBytes("\0a\0b".getBytes(UTF_8));
      default -> throw new IllegalArgumentException("Nothing makes up " + key);
    };
  }
}
