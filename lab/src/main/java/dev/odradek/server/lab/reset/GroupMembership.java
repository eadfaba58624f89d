package dev.odradek.server.lab.reset;

import static java.util.stream.Collectors.toSet;

import dev.odradek.coordinator.group.Group;
import dev.odradek.coordinator.group.ShareGroup;
import dev.odradek.coordinator.membership.GroupOperation;
import dev.odradek.coordinator.record.GroupRecord;
import dev.odradek.coordinator.record.ShareGroupRecord;
import dev.odradek.metadata.cluster.ClusterSnapshot;
import dev.odradek.metadata.cluster.Topic;
import dev.odradek.protocol.Uuid;
import dev.odradek.protocol.message.ConsumerGroupCurrentMemberAssignmentValue;
import dev.odradek.protocol.message.ConsumerGroupTargetAssignmentMemberValue;
import dev.odradek.protocol.message.ShareGroupCurrentMemberAssignmentValue;
import dev.odradek.protocol.message.ShareGroupStatePartitionMetadataValue;
import dev.odradek.protocol.message.ShareGroupTargetAssignmentMemberValue;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * The records of {@code __consumer_offsets} that make up one group's members, without its offsets.
 */
public final class GroupMembership {
  private final Map<ByteBuffer, GroupRecord> latestByKey = new LinkedHashMap<>();
  private final Map<Uuid, String> topicNames = new HashMap<>();

  /** Adds the group's next record. Its topic ids are those of {@code cluster}. */
  public void add(GroupRecord record, ClusterSnapshot cluster) {
    if (record instanceof GroupRecord.Offset) {
      return;
    }
    if (record.state() == null) {
      latestByKey.remove(ByteBuffer.wrap(record.key()));
      return;
    }
    latestByKey.put(ByteBuffer.wrap(record.key()), record);
    replaceTopicIds(
        record,
        id -> {
          Topic topic = cluster.topic(id);
          if (topic != null) {
            topicNames.put(id, topic.name());
          }
          return id;
        });
  }

  /** Returns the ids of the members if this is a share group, and otherwise none. */
  Set<String> shareMembers() {
    return latestByKey.values().stream()
        .flatMap(
            each ->
                each instanceof ShareGroupRecord share && !share.memberId().isEmpty()
                    ? Stream.of(share.memberId())
                    : Stream.empty())
        .collect(toSet());
  }

  /** Gives a group that does not exist these members. */
  void restore(Group group, ClusterSnapshot cluster, GroupOperation operation) {
    recordsFor(cluster).forEach(operation::append);
    operation.afterAppend(
        () -> {
          group.onLoaded(operation);
          // The old list of a share group's partitions may name some that the new topics lack.
          if (group.members() instanceof ShareGroup share) {
            share
                .store()
                .addTopics(
                    topicNames.values().stream()
                        .distinct()
                        .map(cluster::topic)
                        .filter(Objects::nonNull)
                        .toList(),
                    operation);
          }
        });
  }

  /**
   * Returns the records with the ids that their topics have now. A member that was assigned the old
   * ids would first have to give up its partitions.
   */
  private List<GroupRecord> recordsFor(ClusterSnapshot cluster) {
    List<GroupRecord> copies =
        latestByKey.values().stream()
            .filter(each -> !(each.state() instanceof ShareGroupStatePartitionMetadataValue))
            .map(each -> GroupRecord.decode(each.key(), each.value()))
            .toList();
    copies.forEach(
        record ->
            replaceTopicIds(
                record,
                id -> {
                  Topic topic = cluster.topic(topicNames.getOrDefault(id, ""));
                  return topic == null ? id : topic.id();
                }));
    return copies;
  }

  private static void replaceTopicIds(GroupRecord record, UnaryOperator<Uuid> replacement) {
    if (record.state() instanceof ConsumerGroupTargetAssignmentMemberValue target) {
      target.topicPartitions().forEach(each -> each.topicId(replacement.apply(each.topicId())));
    } else if (record.state() instanceof ConsumerGroupCurrentMemberAssignmentValue current) {
      Stream.concat(
              current.assignedPartitions().stream(), current.partitionsPendingRevocation().stream())
          .forEach(each -> each.topicId(replacement.apply(each.topicId())));
    } else if (record.state() instanceof ShareGroupTargetAssignmentMemberValue target) {
      target.topicPartitions().forEach(each -> each.topicId(replacement.apply(each.topicId())));
    } else if (record.state() instanceof ShareGroupCurrentMemberAssignmentValue current) {
      current.assignedPartitions().forEach(each -> each.topicId(replacement.apply(each.topicId())));
    }
  }
}
