package dev.odradek.server.api.share;

import static dev.odradek.metadata.security.AclOperation.READ;
import static dev.odradek.metadata.security.ResourceType.TOPIC;
import static dev.odradek.protocol.ErrorCode.NONE;
import static dev.odradek.protocol.ErrorCode.NOT_LEADER_OR_FOLLOWER;
import static dev.odradek.protocol.ErrorCode.TOPIC_AUTHORIZATION_FAILED;
import static dev.odradek.protocol.ErrorCode.UNKNOWN_TOPIC_ID;

import dev.odradek.metadata.cluster.Topic;
import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.TopicPartition;
import dev.odradek.protocol.Uuid;
import dev.odradek.replica.Partition;
import dev.odradek.server.request.RequestContext;
import org.jspecify.annotations.Nullable;

/**
 * Whether one request may use a partition on this broker.
 *
 * @param replica null unless the error is {@code NONE}
 */
record SharePartitionAccess(ErrorCode error, @Nullable Partition replica, int leaderEpoch) {
  static SharePartitionAccess of(
      Uuid topicId, int index, RequestContext context, ShareDependencies broker) {
    Topic topic = broker.cluster().snapshot().topic(topicId);
    if (topic == null) {
      return rejected(UNKNOWN_TOPIC_ID);
    }
    if (!context.authorize(READ, TOPIC, topic.name())) {
      return rejected(TOPIC_AUTHORIZATION_FAILED);
    }
    var name = new TopicPartition(topic.name(), index);
    Partition replica = broker.replicas().find(name);
    if (replica == null) {
      return rejected(broker.replicas().errorForMissing(name));
    }
    int epoch = replica.leaderEpoch();
    return replica.topicId().equals(topicId) && replica.checkLeader(epoch) == NONE
        ? new SharePartitionAccess(NONE, replica, epoch)
        : rejected(NOT_LEADER_OR_FOLLOWER);
  }

  private static SharePartitionAccess rejected(ErrorCode error) {
    return new SharePartitionAccess(error, null, -1);
  }
}
