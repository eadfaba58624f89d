package dev.odradek.server.api.group;

import static dev.odradek.metadata.security.AclOperation.READ;
import static dev.odradek.metadata.security.AclOperation.WRITE;
import static dev.odradek.metadata.security.ResourceType.GROUP;
import static dev.odradek.metadata.security.ResourceType.TOPIC;
import static dev.odradek.metadata.security.ResourceType.TRANSACTIONAL_ID;
import static dev.odradek.protocol.ErrorCode.GROUP_AUTHORIZATION_FAILED;
import static dev.odradek.protocol.ErrorCode.NONE;
import static dev.odradek.protocol.ErrorCode.OFFSET_METADATA_TOO_LARGE;
import static dev.odradek.protocol.ErrorCode.TOPIC_AUTHORIZATION_FAILED;
import static dev.odradek.protocol.ErrorCode.TRANSACTIONAL_ID_AUTHORIZATION_FAILED;
import static dev.odradek.protocol.ErrorCode.UNKNOWN_TOPIC_ID;
import static dev.odradek.protocol.ErrorCode.UNKNOWN_TOPIC_OR_PARTITION;

import dev.odradek.metadata.cluster.ClusterSnapshot;
import dev.odradek.metadata.cluster.Topic;
import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.TopicPartition;
import dev.odradek.protocol.Uuid;
import dev.odradek.protocol.message.OffsetCommitValue;
import dev.odradek.server.request.RequestContext;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Authorizes and validates the offsets of one OffsetCommit or TxnOffsetCommit request, and collects
 * those that pass.
 */
final class OffsetCommitValidator {
  private final RequestContext context;
  private final ErrorCode authorizationError;
  private final ClusterSnapshot snapshot;
  private final boolean hasTopicIds;
  private final int maxMetadataLength;
  private final Map<TopicPartition, OffsetCommitValue> accepted = new LinkedHashMap<>();

  /**
   * Authorizes the group, and the transactional id, which is null for a commit outside a
   * transaction.
   */
  OffsetCommitValidator(
      RequestContext context,
      String groupId,
      @Nullable String transactionalId,
      ClusterSnapshot snapshot,
      boolean hasTopicIds,
      int maxMetadataLength) {
    this.context = context;
    authorizationError =
        transactionalId != null && !context.authorize(WRITE, TRANSACTIONAL_ID, transactionalId)
            ? TRANSACTIONAL_ID_AUTHORIZATION_FAILED
            : context.authorize(READ, GROUP, groupId) ? NONE : GROUP_AUTHORIZATION_FAILED;
    this.snapshot = snapshot;
    this.hasTopicIds = hasTopicIds;
    this.maxMetadataLength = maxMetadataLength;
  }

  /**
   * Adds the commit to {@link #accepted} and returns NONE, or else returns the partition's error.
   */
  ErrorCode add(String topicName, Uuid topicId, int partition, OffsetCommitValue commit) {
    if (authorizationError != NONE) {
      return authorizationError;
    }
    Topic topic = hasTopicIds ? snapshot.topic(topicId) : snapshot.topic(topicName);
    if (topic == null && hasTopicIds) {
      return UNKNOWN_TOPIC_ID;
    }
    if (!context.authorize(READ, TOPIC, topic == null ? topicName : topic.name())) {
      return TOPIC_AUTHORIZATION_FAILED;
    }
    if (topic == null || topic.partition(partition) == null) {
      return UNKNOWN_TOPIC_OR_PARTITION;
    }
    if (commit.metadata().length() > maxMetadataLength) {
      return OFFSET_METADATA_TOO_LARGE;
    }
    accepted.put(new TopicPartition(topic.name(), partition), commit.topicId(topic.id()));
    return NONE;
  }

  Map<TopicPartition, OffsetCommitValue> accepted() {
    return accepted;
  }
}
