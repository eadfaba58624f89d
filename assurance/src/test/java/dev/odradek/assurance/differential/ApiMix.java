package dev.odradek.assurance.differential;

import static dev.odradek.protocol.message.ApiKey.ADD_OFFSETS_TO_TXN;
import static dev.odradek.protocol.message.ApiKey.ADD_PARTITIONS_TO_TXN;
import static dev.odradek.protocol.message.ApiKey.ALTER_CLIENT_QUOTAS;
import static dev.odradek.protocol.message.ApiKey.ALTER_CONFIGS;
import static dev.odradek.protocol.message.ApiKey.ALTER_PARTITION_REASSIGNMENTS;
import static dev.odradek.protocol.message.ApiKey.ALTER_REPLICA_LOG_DIRS;
import static dev.odradek.protocol.message.ApiKey.ALTER_SHARE_GROUP_OFFSETS;
import static dev.odradek.protocol.message.ApiKey.ALTER_USER_SCRAM_CREDENTIALS;
import static dev.odradek.protocol.message.ApiKey.API_VERSIONS;
import static dev.odradek.protocol.message.ApiKey.CONSUMER_GROUP_DESCRIBE;
import static dev.odradek.protocol.message.ApiKey.CONSUMER_GROUP_HEARTBEAT;
import static dev.odradek.protocol.message.ApiKey.CREATE_ACLS;
import static dev.odradek.protocol.message.ApiKey.CREATE_PARTITIONS;
import static dev.odradek.protocol.message.ApiKey.CREATE_TOPICS;
import static dev.odradek.protocol.message.ApiKey.DELETE_ACLS;
import static dev.odradek.protocol.message.ApiKey.DELETE_GROUPS;
import static dev.odradek.protocol.message.ApiKey.DELETE_RECORDS;
import static dev.odradek.protocol.message.ApiKey.DELETE_SHARE_GROUP_OFFSETS;
import static dev.odradek.protocol.message.ApiKey.DELETE_TOPICS;
import static dev.odradek.protocol.message.ApiKey.DESCRIBE_ACLS;
import static dev.odradek.protocol.message.ApiKey.DESCRIBE_CLIENT_QUOTAS;
import static dev.odradek.protocol.message.ApiKey.DESCRIBE_CLUSTER;
import static dev.odradek.protocol.message.ApiKey.DESCRIBE_CONFIGS;
import static dev.odradek.protocol.message.ApiKey.DESCRIBE_GROUPS;
import static dev.odradek.protocol.message.ApiKey.DESCRIBE_LOG_DIRS;
import static dev.odradek.protocol.message.ApiKey.DESCRIBE_PRODUCERS;
import static dev.odradek.protocol.message.ApiKey.DESCRIBE_QUORUM;
import static dev.odradek.protocol.message.ApiKey.DESCRIBE_SHARE_GROUP_OFFSETS;
import static dev.odradek.protocol.message.ApiKey.DESCRIBE_TOPIC_PARTITIONS;
import static dev.odradek.protocol.message.ApiKey.DESCRIBE_TRANSACTIONS;
import static dev.odradek.protocol.message.ApiKey.DESCRIBE_USER_SCRAM_CREDENTIALS;
import static dev.odradek.protocol.message.ApiKey.ELECT_LEADERS;
import static dev.odradek.protocol.message.ApiKey.END_TXN;
import static dev.odradek.protocol.message.ApiKey.FETCH;
import static dev.odradek.protocol.message.ApiKey.FIND_COORDINATOR;
import static dev.odradek.protocol.message.ApiKey.HEARTBEAT;
import static dev.odradek.protocol.message.ApiKey.INCREMENTAL_ALTER_CONFIGS;
import static dev.odradek.protocol.message.ApiKey.INIT_PRODUCER_ID;
import static dev.odradek.protocol.message.ApiKey.JOIN_GROUP;
import static dev.odradek.protocol.message.ApiKey.LEAVE_GROUP;
import static dev.odradek.protocol.message.ApiKey.LIST_CONFIG_RESOURCES;
import static dev.odradek.protocol.message.ApiKey.LIST_GROUPS;
import static dev.odradek.protocol.message.ApiKey.LIST_OFFSETS;
import static dev.odradek.protocol.message.ApiKey.LIST_PARTITION_REASSIGNMENTS;
import static dev.odradek.protocol.message.ApiKey.LIST_TRANSACTIONS;
import static dev.odradek.protocol.message.ApiKey.METADATA;
import static dev.odradek.protocol.message.ApiKey.OFFSET_COMMIT;
import static dev.odradek.protocol.message.ApiKey.OFFSET_DELETE;
import static dev.odradek.protocol.message.ApiKey.OFFSET_FETCH;
import static dev.odradek.protocol.message.ApiKey.OFFSET_FOR_LEADER_EPOCH;
import static dev.odradek.protocol.message.ApiKey.PRODUCE;
import static dev.odradek.protocol.message.ApiKey.SASL_AUTHENTICATE;
import static dev.odradek.protocol.message.ApiKey.SASL_HANDSHAKE;
import static dev.odradek.protocol.message.ApiKey.SHARE_ACKNOWLEDGE;
import static dev.odradek.protocol.message.ApiKey.SHARE_FETCH;
import static dev.odradek.protocol.message.ApiKey.SHARE_GROUP_DESCRIBE;
import static dev.odradek.protocol.message.ApiKey.SHARE_GROUP_HEARTBEAT;
import static dev.odradek.protocol.message.ApiKey.STREAMS_GROUP_DESCRIBE;
import static dev.odradek.protocol.message.ApiKey.STREAMS_GROUP_HEARTBEAT;
import static dev.odradek.protocol.message.ApiKey.SYNC_GROUP;
import static dev.odradek.protocol.message.ApiKey.TXN_OFFSET_COMMIT;
import static dev.odradek.protocol.message.ApiKey.UNREGISTER_BROKER;
import static dev.odradek.protocol.message.ApiKey.UPDATE_FEATURES;
import static dev.odradek.protocol.message.ApiKey.WRITE_TXN_MARKERS;

import dev.odradek.protocol.message.ApiKey;
import java.util.List;

/**
 * The APIs that an episode draws its requests from. An API that is listed more often is drawn more
 * often.
 */
enum ApiMix {
  RECORDS(
      PRODUCE,
      PRODUCE,
      PRODUCE,
      PRODUCE,
      PRODUCE,
      FETCH,
      FETCH,
      FETCH,
      FETCH,
      LIST_OFFSETS,
      LIST_OFFSETS,
      METADATA,
      INIT_PRODUCER_ID,
      DELETE_RECORDS,
      OFFSET_FOR_LEADER_EPOCH,
      DESCRIBE_PRODUCERS),
  CLASSIC_GROUPS(
      JOIN_GROUP,
      JOIN_GROUP,
      JOIN_GROUP,
      SYNC_GROUP,
      SYNC_GROUP,
      SYNC_GROUP,
      HEARTBEAT,
      HEARTBEAT,
      LEAVE_GROUP,
      OFFSET_COMMIT,
      OFFSET_COMMIT,
      OFFSET_FETCH,
      OFFSET_FETCH,
      OFFSET_DELETE,
      DESCRIBE_GROUPS,
      LIST_GROUPS,
      DELETE_GROUPS,
      FIND_COORDINATOR),
  CONSUMER_GROUPS(
      CONSUMER_GROUP_HEARTBEAT,
      CONSUMER_GROUP_HEARTBEAT,
      CONSUMER_GROUP_HEARTBEAT,
      CONSUMER_GROUP_HEARTBEAT,
      CONSUMER_GROUP_HEARTBEAT,
      CONSUMER_GROUP_DESCRIBE,
      OFFSET_COMMIT,
      OFFSET_FETCH,
      OFFSET_DELETE,
      DESCRIBE_GROUPS,
      LIST_GROUPS,
      DELETE_GROUPS),
  TRANSACTIONS(
      INIT_PRODUCER_ID,
      ADD_PARTITIONS_TO_TXN,
      ADD_PARTITIONS_TO_TXN,
      ADD_PARTITIONS_TO_TXN,
      PRODUCE,
      PRODUCE,
      PRODUCE,
      PRODUCE,
      ADD_OFFSETS_TO_TXN,
      TXN_OFFSET_COMMIT,
      TXN_OFFSET_COMMIT,
      END_TXN,
      END_TXN,
      FETCH,
      FETCH,
      LIST_OFFSETS,
      OFFSET_FETCH,
      DESCRIBE_TRANSACTIONS,
      LIST_TRANSACTIONS,
      DESCRIBE_PRODUCERS),
  TOPICS(
      CREATE_TOPICS,
      CREATE_TOPICS,
      DELETE_TOPICS,
      CREATE_PARTITIONS,
      METADATA,
      METADATA,
      DESCRIBE_TOPIC_PARTITIONS,
      DESCRIBE_CLUSTER,
      DESCRIBE_LOG_DIRS,
      ALTER_REPLICA_LOG_DIRS,
      ELECT_LEADERS,
      ALTER_PARTITION_REASSIGNMENTS,
      LIST_PARTITION_REASSIGNMENTS,
      DESCRIBE_QUORUM,
      UNREGISTER_BROKER,
      UPDATE_FEATURES,
      API_VERSIONS,
      WRITE_TXN_MARKERS,
      PRODUCE,
      FETCH),
  CONFIGS(
      DESCRIBE_CONFIGS,
      DESCRIBE_CONFIGS,
      ALTER_CONFIGS,
      INCREMENTAL_ALTER_CONFIGS,
      LIST_CONFIG_RESOURCES,
      CREATE_ACLS,
      DESCRIBE_ACLS,
      DELETE_ACLS,
      ALTER_CLIENT_QUOTAS,
      DESCRIBE_CLIENT_QUOTAS,
      ALTER_USER_SCRAM_CREDENTIALS,
      DESCRIBE_USER_SCRAM_CREDENTIALS,
      SASL_HANDSHAKE,
      SASL_AUTHENTICATE),
  SHARE_GROUPS(
      SHARE_GROUP_HEARTBEAT,
      SHARE_GROUP_HEARTBEAT,
      SHARE_GROUP_HEARTBEAT,
      SHARE_GROUP_HEARTBEAT,
      SHARE_GROUP_HEARTBEAT,
      SHARE_GROUP_HEARTBEAT,
      SHARE_GROUP_DESCRIBE,
      SHARE_GROUP_DESCRIBE,
      DESCRIBE_SHARE_GROUP_OFFSETS,
      ALTER_SHARE_GROUP_OFFSETS,
      DELETE_SHARE_GROUP_OFFSETS,
      OFFSET_COMMIT,
      OFFSET_FETCH,
      DESCRIBE_GROUPS,
      CONSUMER_GROUP_DESCRIBE,
      LIST_GROUPS,
      DELETE_GROUPS),
  SHARE_SESSIONS(
      PRODUCE,
      PRODUCE,
      PRODUCE,
      PRODUCE,
      SHARE_FETCH,
      SHARE_FETCH,
      SHARE_FETCH,
      SHARE_FETCH,
      SHARE_ACKNOWLEDGE,
      SHARE_ACKNOWLEDGE,
      DESCRIBE_SHARE_GROUP_OFFSETS),
  STREAMS_GROUPS(
      STREAMS_GROUP_HEARTBEAT,
      STREAMS_GROUP_HEARTBEAT,
      STREAMS_GROUP_HEARTBEAT,
      STREAMS_GROUP_HEARTBEAT,
      STREAMS_GROUP_HEARTBEAT,
      STREAMS_GROUP_HEARTBEAT,
      STREAMS_GROUP_HEARTBEAT,
      STREAMS_GROUP_HEARTBEAT,
      STREAMS_GROUP_DESCRIBE,
      STREAMS_GROUP_DESCRIBE,
      OFFSET_COMMIT,
      OFFSET_FETCH,
      OFFSET_DELETE,
      DESCRIBE_GROUPS,
      LIST_GROUPS,
      DELETE_GROUPS);

  @SuppressWarnings("ImmutableEnumChecker") // List.of cannot be changed.
  final List<ApiKey> apis;

  ApiMix(ApiKey... apis) {
    this.apis = List.of(apis);
  }

  static ApiMix ofEpisode(int number) {
    return List.of(values()).get(number % values().length);
  }
}
