package dev.odradek.server.api.share;

import static dev.odradek.metadata.security.AclOperation.DESCRIBE;
import static dev.odradek.metadata.security.ResourceType.GROUP;
import static dev.odradek.metadata.security.ResourceType.TOPIC;
import static dev.odradek.protocol.ErrorCode.NONE;
import static dev.odradek.protocol.ErrorCode.TOPIC_AUTHORIZATION_FAILED;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.odradek.metadata.Cluster;
import dev.odradek.metadata.admin.ApiException;
import dev.odradek.metadata.cluster.PartitionRegistration;
import dev.odradek.metadata.cluster.Topic;
import dev.odradek.platform.Futures;
import dev.odradek.protocol.Uuid;
import dev.odradek.protocol.message.DescribeShareGroupOffsetsRequest;
import dev.odradek.protocol.message.DescribeShareGroupOffsetsRequest.DescribeShareGroupOffsetsRequestGroup;
import dev.odradek.protocol.message.DescribeShareGroupOffsetsRequest.DescribeShareGroupOffsetsRequestTopic;
import dev.odradek.protocol.message.DescribeShareGroupOffsetsResponse;
import dev.odradek.protocol.message.DescribeShareGroupOffsetsResponse.DescribeShareGroupOffsetsResponseGroup;
import dev.odradek.protocol.message.DescribeShareGroupOffsetsResponse.DescribeShareGroupOffsetsResponsePartition;
import dev.odradek.protocol.message.DescribeShareGroupOffsetsResponse.DescribeShareGroupOffsetsResponseTopic;
import dev.odradek.server.request.ApiHandler;
import dev.odradek.server.request.Feature;
import dev.odradek.server.request.RequestContext;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/** DescribeShareGroupOffsets, v0-1. v1 adds the lag. */
record DescribeShareGroupOffsetsHandler(Cluster cluster, ShareGroupOffsets offsets)
    implements ApiHandler<DescribeShareGroupOffsetsRequest> {
  @Override
  public CompletableFuture<DescribeShareGroupOffsetsResponse> handle(
      RequestContext context, DescribeShareGroupOffsetsRequest request) {
    return Futures.all(request.groups().stream().map(group -> describe(context, group)).toList())
        .thenApply(groups -> new DescribeShareGroupOffsetsResponse().groups(groups));
  }

  private CompletableFuture<DescribeShareGroupOffsetsResponseGroup> describe(
      RequestContext context, DescribeShareGroupOffsetsRequestGroup requested) {
    String groupId = requested.groupId();
    var group = new DescribeShareGroupOffsetsResponseGroup().groupId(groupId);
    try {
      Feature.SHARE.requireIn(cluster.snapshot().features());
      context.authorizeOrThrow(DESCRIBE, GROUP, groupId);
    } catch (ApiException rejection) {
      return completedFuture(
          group.errorCode(rejection.error()).errorMessage(rejection.getMessage()));
    }
    List<DescribeShareGroupOffsetsRequestTopic> named = requested.topics();
    if (named != null) {
      Map<String, Set<Integer>> byName = new LinkedHashMap<>();
      named.forEach(
          topic ->
              byName
                  .computeIfAbsent(topic.topicName(), name -> new LinkedHashSet<>())
                  .addAll(topic.partitions()));
      return Futures.all(
              byName.entrySet().stream()
                  .map(
                      topic ->
                          describe(
                              groupId,
                              topic.getKey(),
                              List.copyOf(topic.getValue()),
                              context.authorize(DESCRIBE, TOPIC, topic.getKey())))
                  .toList())
          .thenApply(group::topics);
    }
    return offsets
        .topics(groupId)
        .thenCompose(
            found ->
                Futures.all(
                        found.topics().stream()
                            .filter(topic -> context.canDescribe(TOPIC, topic.name()))
                            .map(
                                topic ->
                                    describe(
                                        groupId,
                                        topic.name(),
                                        topic.partitions().stream()
                                            .map(PartitionRegistration::index)
                                            .toList(),
                                        true))
                            .toList())
                    .thenApply(topics -> group.errorCode(found.error()).topics(topics)));
  }

  private CompletableFuture<DescribeShareGroupOffsetsResponseTopic> describe(
      String groupId, String name, List<Integer> partitions, boolean isAuthorized) {
    Topic topic = isAuthorized ? cluster.snapshot().topic(name) : null;
    return Futures.all(
            partitions.stream()
                .map(
                    index -> {
                      var partition =
                          new DescribeShareGroupOffsetsResponsePartition()
                              .partitionIndex(index)
                              .startOffset(-1);
                      PartitionRegistration registration =
                          topic == null ? null : topic.partition(index);
                      return topic == null || registration == null
                          ? completedFuture(
                              partition.errorCode(isAuthorized ? NONE : TOPIC_AUTHORIZATION_FAILED))
                          : offsets
                              .progress(groupId, topic, index)
                              .thenApply(
                                  progress ->
                                      partition
                                          .errorCode(progress.error())
                                          .startOffset(progress.startOffset())
                                          .lag(progress.lag())
                                          .leaderEpoch(
                                              progress.startOffset() < 0
                                                  ? 0
                                                  : registration.leaderAndIsr().leaderEpoch()));
                    })
                .toList())
        .thenApply(
            described ->
                new DescribeShareGroupOffsetsResponseTopic()
                    .topicName(name)
                    .topicId(topic == null ? Uuid.ZERO : topic.id())
                    .partitions(described));
  }
}
