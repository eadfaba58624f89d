package dev.odradek.server.api.group;

import static dev.odradek.metadata.security.AclOperation.DESCRIBE;
import static dev.odradek.metadata.security.ResourceType.TOPIC;
import static dev.odradek.platform.Sanitizer.quote;
import static dev.odradek.protocol.ErrorCode.GROUP_ID_NOT_FOUND;
import static dev.odradek.protocol.ErrorCode.INVALID_GROUP_ID;
import static dev.odradek.protocol.ErrorCode.TOPIC_AUTHORIZATION_FAILED;

import dev.odradek.coordinator.GroupCoordinator;
import dev.odradek.coordinator.group.Group;
import dev.odradek.coordinator.group.ShareGroup;
import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.message.ShareGroupDescribeRequest;
import dev.odradek.protocol.message.ShareGroupDescribeResponse;
import dev.odradek.protocol.message.ShareGroupDescribeResponse.DescribedGroup;
import dev.odradek.server.request.ApiHandler;
import dev.odradek.server.request.RequestContext;
import java.util.concurrent.CompletableFuture;

/** ShareGroupDescribe, v1. */
record ShareGroupDescribeHandler(GroupCoordinator groups)
    implements ApiHandler<ShareGroupDescribeRequest> {
  @Override
  public CompletableFuture<ShareGroupDescribeResponse> handle(
      RequestContext context, ShareGroupDescribeRequest request) {
    var describer =
        new GroupDescriber<>(
            groups,
            context,
            request.includeAuthorizedOperations(),
            ShareGroupDescribeHandler::errorResponse);
    return describer
        .describeAll(
            request.groupIds(),
            id ->
                id.isEmpty()
                    ? describer.reject(id, INVALID_GROUP_ID)
                    : describer.read(
                        id, (group, operations) -> describe(id, group, operations, context)))
        .thenApply(described -> new ShareGroupDescribeResponse().groups(described));
  }

  private static DescribedGroup describe(
      String groupId, Group group, int operations, RequestContext context) {
    if (!(group.members() instanceof ShareGroup share)) {
      return errorResponse(groupId, GROUP_ID_NOT_FOUND)
          .errorMessage("There is no share group " + quote(groupId) + ".");
    }
    DescribedGroup found = share.describe();
    return found.members().stream()
            .flatMap(member -> member.assignment().topicPartitions().stream())
            .map(ShareGroupDescribeResponse.TopicPartitions::topicName)
            .distinct()
            .allMatch(topic -> context.authorize(DESCRIBE, TOPIC, topic))
        ? found.authorizedOperations(operations)
        : errorResponse(groupId, TOPIC_AUTHORIZATION_FAILED);
  }

  private static DescribedGroup errorResponse(String groupId, ErrorCode error) {
    return new DescribedGroup().groupId(groupId).errorCode(error);
  }
}
