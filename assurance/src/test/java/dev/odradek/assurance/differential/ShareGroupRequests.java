package dev.odradek.assurance.differential;

import dev.odradek.protocol.message.AlterShareGroupOffsetsRequest;
import dev.odradek.protocol.message.AlterShareGroupOffsetsRequest.AlterShareGroupOffsetsRequestPartition;
import dev.odradek.protocol.message.AlterShareGroupOffsetsRequest.AlterShareGroupOffsetsRequestTopic;
import dev.odradek.protocol.message.DeleteShareGroupOffsetsRequest;
import dev.odradek.protocol.message.DeleteShareGroupOffsetsRequest.DeleteShareGroupOffsetsRequestTopic;
import dev.odradek.protocol.message.DescribeShareGroupOffsetsRequest;
import dev.odradek.protocol.message.DescribeShareGroupOffsetsRequest.DescribeShareGroupOffsetsRequestGroup;
import dev.odradek.protocol.message.DescribeShareGroupOffsetsRequest.DescribeShareGroupOffsetsRequestTopic;
import dev.odradek.protocol.message.ShareGroupHeartbeatRequest;
import dev.odradek.protocol.message.ShareGroupHeartbeatResponse;
import java.util.List;

/** Generates the heartbeats of two members of a share group, and requests about its offsets. */
final class ShareGroupRequests {
  private final EpisodeContext context;
  private final List<GroupRequests.Member> members =
      List.of(new GroupRequests.Member("ann", false), new GroupRequests.Member("bob", false));

  ShareGroupRequests(EpisodeContext context) {
    this.context = context;
  }

  /**
   * Gives the group delivery state for the episode's first topics. Without it, Apache Kafka assigns
   * a partition only once it has stored one in the background.
   */
  GeneratedRequest startAtZero() {
    return GeneratedRequest.of(
        new AlterShareGroupOffsetsRequest()
            .groupId(context.mainGroup())
            .topics(
                context.firstTopics().stream()
                    .map(topic -> startOf(topic, List.of(0, 1), 0))
                    .toList()));
  }

  /** No two members subscribe to one topic, so that only one assignment is correct. */
  GeneratedRequest heartbeat() {
    int index = context.any(0, 0, 1);
    GroupRequests.Member member = members.get(index);
    String own = context.topics().get(index);
    String missing = context.topics().get(2);
    List<String> topics =
        context.any(List.of(own), List.of(own), List.of(own, missing), List.of(missing));
    var request = new ShareGroupHeartbeatRequest().groupId(context.group()).memberId(member.name);
    if (member.generation <= 0 || context.oneIn(15)) {
      request.subscribedTopicNames(topics).rackId(context.any(null, "east"));
    } else if (context.oneIn(4)) {
      request.memberEpoch(-1);
    } else {
      request.memberEpoch(member.generation).subscribedTopicNames(context.oneIn(4) ? topics : null);
    }
    return GeneratedRequest.of(
        request,
        ShareGroupHeartbeatResponse.class,
        response -> member.onHeartbeat(response.errorCode(), response.memberEpoch()));
  }

  GeneratedRequest describeOffsets() {
    var topic =
        new DescribeShareGroupOffsetsRequestTopic()
            .topicName(context.topic())
            .partitions(context.partitions());
    var group =
        new DescribeShareGroupOffsetsRequestGroup()
            .groupId(context.group())
            .topics(context.oneIn(3) ? null : List.of(topic));
    return GeneratedRequest.of(new DescribeShareGroupOffsetsRequest().groups(List.of(group)));
  }

  GeneratedRequest alterOffsets() {
    return GeneratedRequest.of(
        new AlterShareGroupOffsetsRequest()
            .groupId(context.group())
            .topics(List.of(startOf(context.topic(), context.partitions(), context.any(0, 0, 1)))));
  }

  private static AlterShareGroupOffsetsRequestTopic startOf(
      String topic, List<Integer> partitions, long offset) {
    return new AlterShareGroupOffsetsRequestTopic()
        .topicName(topic)
        .partitions(
            partitions.stream()
                .map(
                    index ->
                        new AlterShareGroupOffsetsRequestPartition()
                            .partitionIndex(index)
                            .startOffset(offset))
                .toList());
  }

  GeneratedRequest deleteOffsets() {
    return GeneratedRequest.of(
        new DeleteShareGroupOffsetsRequest()
            .groupId(context.group())
            .topics(
                List.of(
                    new DeleteShareGroupOffsetsRequestTopic()
                        .topicName(context.pick(context.topics())))));
  }
}
