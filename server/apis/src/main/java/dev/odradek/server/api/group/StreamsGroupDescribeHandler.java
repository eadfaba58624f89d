package dev.odradek.server.api.group;

import static dev.odradek.metadata.security.AclOperation.DESCRIBE;
import static dev.odradek.metadata.security.ResourceType.TOPIC;
import static dev.odradek.platform.Sanitizer.quote;
import static dev.odradek.protocol.ErrorCode.GROUP_ID_NOT_FOUND;
import static dev.odradek.protocol.ErrorCode.INVALID_GROUP_ID;
import static dev.odradek.protocol.ErrorCode.TOPIC_AUTHORIZATION_FAILED;

import dev.odradek.coordinator.GroupCoordinator;
import dev.odradek.coordinator.group.Group;
import dev.odradek.coordinator.group.StreamsGroup;
import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.message.StreamsGroupDescribeRequest;
import dev.odradek.protocol.message.StreamsGroupDescribeResponse;
import dev.odradek.protocol.message.StreamsGroupDescribeResponse.DescribedGroup;
import dev.odradek.server.request.ApiHandler;
import dev.odradek.server.request.RequestContext;
import java.util.concurrent.CompletableFuture;

/**
 * StreamsGroupDescribe, v0-1. v1 names the assignor, and can ask for the topology's processors,
 * which Kafka stores only with a plug-in, and this broker never.
 */
record StreamsGroupDescribeHandler(GroupCoordinator groups)
    implements ApiHandler<StreamsGroupDescribeRequest> {
  private static final byte DESCRIPTION_NOT_REQUESTED = 0;
  private static final byte DESCRIPTION_NOT_STORED = 1;

  @Override
  public CompletableFuture<StreamsGroupDescribeResponse> handle(
      RequestContext context, StreamsGroupDescribeRequest request) {
    var describer =
        new GroupDescriber<>(
            groups,
            context,
            request.includeAuthorizedOperations(),
            StreamsGroupDescribeHandler::errorResponse);
    return describer
        .describeAll(
            request.groupIds(),
            id ->
                id.isEmpty()
                    ? describer.reject(id, INVALID_GROUP_ID)
                    : describer.read(
                        id,
                        (group, operations) -> describe(id, group, operations, request, context)))
        .thenApply(described -> new StreamsGroupDescribeResponse().groups(described));
  }

  private static DescribedGroup describe(
      String groupId,
      Group group,
      int operations,
      StreamsGroupDescribeRequest request,
      RequestContext context) {
    if (!(group.members() instanceof StreamsGroup streams)) {
      return errorResponse(groupId, GROUP_ID_NOT_FOUND)
          .errorMessage("There is no streams group " + quote(groupId) + ".");
    }
    if (!streams
        .topology()
        .allTopics()
        .allMatch(topic -> context.authorize(DESCRIBE, TOPIC, topic))) {
      return errorResponse(groupId, TOPIC_AUTHORIZATION_FAILED)
          .errorMessage("No ACL allows describing one of the topology's topics.");
    }
    return streams
        .describe()
        .authorizedOperations(operations)
        .topologyDescriptionStatus(
            request.includeTopologyDescription()
                ? DESCRIPTION_NOT_STORED
                : DESCRIPTION_NOT_REQUESTED);
  }

  private static DescribedGroup errorResponse(String groupId, ErrorCode error) {
    return new DescribedGroup().groupId(groupId).errorCode(error);
  }
}
