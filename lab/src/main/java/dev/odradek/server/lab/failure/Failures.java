package dev.odradek.server.lab.failure;

import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.message.AddOffsetsToTxnResponse;
import dev.odradek.protocol.message.AddPartitionsToTxnRequest;
import dev.odradek.protocol.message.AlterClientQuotasRequest;
import dev.odradek.protocol.message.AlterConfigsRequest;
import dev.odradek.protocol.message.AlterPartitionReassignmentsResponse;
import dev.odradek.protocol.message.AlterReplicaLogDirsRequest;
import dev.odradek.protocol.message.AlterUserScramCredentialsRequest;
import dev.odradek.protocol.message.ApiKey;
import dev.odradek.protocol.message.ApiVersionsResponse;
import dev.odradek.protocol.message.ConsumerGroupDescribeRequest;
import dev.odradek.protocol.message.ConsumerGroupHeartbeatResponse;
import dev.odradek.protocol.message.CreateAclsRequest;
import dev.odradek.protocol.message.CreatePartitionsRequest;
import dev.odradek.protocol.message.CreateTopicsRequest;
import dev.odradek.protocol.message.DeleteAclsRequest;
import dev.odradek.protocol.message.DeleteGroupsRequest;
import dev.odradek.protocol.message.DeleteRecordsRequest;
import dev.odradek.protocol.message.DeleteTopicsRequest;
import dev.odradek.protocol.message.DescribeAclsResponse;
import dev.odradek.protocol.message.DescribeClientQuotasResponse;
import dev.odradek.protocol.message.DescribeClusterResponse;
import dev.odradek.protocol.message.DescribeConfigsRequest;
import dev.odradek.protocol.message.DescribeGroupsRequest;
import dev.odradek.protocol.message.DescribeLogDirsResponse;
import dev.odradek.protocol.message.DescribeProducersRequest;
import dev.odradek.protocol.message.DescribeTopicPartitionsRequest;
import dev.odradek.protocol.message.DescribeTransactionsRequest;
import dev.odradek.protocol.message.DescribeUserScramCredentialsResponse;
import dev.odradek.protocol.message.ElectLeadersRequest;
import dev.odradek.protocol.message.EndTxnResponse;
import dev.odradek.protocol.message.EnvelopeResponse;
import dev.odradek.protocol.message.FetchRequest;
import dev.odradek.protocol.message.FindCoordinatorRequest;
import dev.odradek.protocol.message.HeartbeatResponse;
import dev.odradek.protocol.message.IncrementalAlterConfigsRequest;
import dev.odradek.protocol.message.InitProducerIdResponse;
import dev.odradek.protocol.message.JoinGroupResponse;
import dev.odradek.protocol.message.LeaveGroupResponse;
import dev.odradek.protocol.message.ListConfigResourcesResponse;
import dev.odradek.protocol.message.ListGroupsResponse;
import dev.odradek.protocol.message.ListOffsetsRequest;
import dev.odradek.protocol.message.ListPartitionReassignmentsResponse;
import dev.odradek.protocol.message.ListTransactionsResponse;
import dev.odradek.protocol.message.MetadataRequest;
import dev.odradek.protocol.message.OffsetCommitRequest;
import dev.odradek.protocol.message.OffsetDeleteResponse;
import dev.odradek.protocol.message.OffsetFetchRequest;
import dev.odradek.protocol.message.OffsetForLeaderEpochRequest;
import dev.odradek.protocol.message.ProduceRequest;
import dev.odradek.protocol.message.SaslAuthenticateResponse;
import dev.odradek.protocol.message.SaslHandshakeResponse;
import dev.odradek.protocol.message.SyncGroupResponse;
import dev.odradek.protocol.message.TxnOffsetCommitRequest;
import dev.odradek.protocol.message.WriteTxnMarkersRequest;
import dev.odradek.protocol.wire.Message;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Puts an error wherever a client of each API looks for one. */
public final class Failures {
  private Failures() {}

  public static Message of(ApiKey api, Message request, ErrorCode error) {
    var partitions = new PartitionFailures(error);
    var groups = new GroupFailures(error);
    var transactions = new TransactionFailures(error);
    var admin = new AdminFailures(error);
    return switch (api) {
      case PRODUCE -> partitions.of((ProduceRequest) request);
      case ENVELOPE -> new EnvelopeResponse().errorCode(error);
      case FETCH -> partitions.of((FetchRequest) request);
      case LIST_OFFSETS -> partitions.of((ListOffsetsRequest) request);
      case OFFSET_FOR_LEADER_EPOCH -> partitions.of((OffsetForLeaderEpochRequest) request);
      case DELETE_RECORDS -> partitions.of((DeleteRecordsRequest) request);
      case DESCRIBE_PRODUCERS -> partitions.of((DescribeProducersRequest) request);
      case ALTER_REPLICA_LOG_DIRS -> partitions.of((AlterReplicaLogDirsRequest) request);
      case ELECT_LEADERS -> partitions.of((ElectLeadersRequest) request);
      case FIND_COORDINATOR -> groups.of((FindCoordinatorRequest) request);
      case OFFSET_COMMIT -> groups.of((OffsetCommitRequest) request);
      case OFFSET_FETCH -> groups.of((OffsetFetchRequest) request);
      case DESCRIBE_GROUPS -> groups.of((DescribeGroupsRequest) request);
      case CONSUMER_GROUP_DESCRIBE -> groups.of((ConsumerGroupDescribeRequest) request);
      case DELETE_GROUPS -> groups.of((DeleteGroupsRequest) request);
      case ADD_PARTITIONS_TO_TXN -> transactions.of((AddPartitionsToTxnRequest) request);
      case TXN_OFFSET_COMMIT -> transactions.of((TxnOffsetCommitRequest) request);
      case WRITE_TXN_MARKERS -> transactions.of((WriteTxnMarkersRequest) request);
      case DESCRIBE_TRANSACTIONS -> transactions.of((DescribeTransactionsRequest) request);
      case METADATA -> admin.of((MetadataRequest) request);
      case DESCRIBE_TOPIC_PARTITIONS -> admin.of((DescribeTopicPartitionsRequest) request);
      case CREATE_TOPICS -> admin.of((CreateTopicsRequest) request);
      case CREATE_PARTITIONS -> admin.of((CreatePartitionsRequest) request);
      case DELETE_TOPICS -> admin.of((DeleteTopicsRequest) request);
      case DESCRIBE_CONFIGS -> admin.of((DescribeConfigsRequest) request);
      case ALTER_CONFIGS -> admin.of((AlterConfigsRequest) request);
      case INCREMENTAL_ALTER_CONFIGS -> admin.of((IncrementalAlterConfigsRequest) request);
      case CREATE_ACLS -> admin.of((CreateAclsRequest) request);
      case DELETE_ACLS -> admin.of((DeleteAclsRequest) request);
      case ALTER_CLIENT_QUOTAS -> admin.of((AlterClientQuotasRequest) request);
      case ALTER_USER_SCRAM_CREDENTIALS -> admin.of((AlterUserScramCredentialsRequest) request);
      case ADD_OFFSETS_TO_TXN -> new AddOffsetsToTxnResponse().errorCode(error);
      case ALTER_PARTITION_REASSIGNMENTS ->
          new AlterPartitionReassignmentsResponse().errorCode(error);
      case API_VERSIONS -> new ApiVersionsResponse().errorCode(error);
      case CONSUMER_GROUP_HEARTBEAT -> new ConsumerGroupHeartbeatResponse().errorCode(error);
      case DESCRIBE_ACLS -> new DescribeAclsResponse().errorCode(error);
      case DESCRIBE_CLIENT_QUOTAS -> new DescribeClientQuotasResponse().errorCode(error);
      case DESCRIBE_CLUSTER -> new DescribeClusterResponse().errorCode(error);
      case DESCRIBE_LOG_DIRS -> new DescribeLogDirsResponse().errorCode(error);
      case DESCRIBE_USER_SCRAM_CREDENTIALS ->
          new DescribeUserScramCredentialsResponse().errorCode(error);
      case END_TXN -> new EndTxnResponse().errorCode(error);
      case HEARTBEAT -> new HeartbeatResponse().errorCode(error);
      case INIT_PRODUCER_ID -> new InitProducerIdResponse().errorCode(error);
      case JOIN_GROUP -> new JoinGroupResponse().errorCode(error);
      case LEAVE_GROUP -> new LeaveGroupResponse().errorCode(error);
      case LIST_CONFIG_RESOURCES -> new ListConfigResourcesResponse().errorCode(error);
      case LIST_GROUPS -> new ListGroupsResponse().errorCode(error);
      case LIST_PARTITION_REASSIGNMENTS ->
          new ListPartitionReassignmentsResponse().errorCode(error);
      case LIST_TRANSACTIONS -> new ListTransactionsResponse().errorCode(error);
      case OFFSET_DELETE -> new OffsetDeleteResponse().errorCode(error);
      case SASL_AUTHENTICATE -> new SaslAuthenticateResponse().errorCode(error);
      case SASL_HANDSHAKE -> new SaslHandshakeResponse().errorCode(error);
      case SYNC_GROUP -> new SyncGroupResponse().errorCode(error);
    };
  }

  /** A list that is null asks for everything, and names nothing to answer. */
  static <Q, R> List<R> each(@Nullable List<Q> asked, Function<Q, R> answer) {
    return asked == null ? List.of() : asked.stream().map(answer).toList();
  }
}
