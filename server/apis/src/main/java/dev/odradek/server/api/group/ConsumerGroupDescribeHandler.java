package dev.odradek.server.api.group;

import static dev.odradek.metadata.security.AclOperation.DESCRIBE;
import static dev.odradek.metadata.security.ResourceType.TOPIC;
import static dev.odradek.platform.Sanitizer.quote;
import static dev.odradek.protocol.ErrorCode.GROUP_ID_NOT_FOUND;
import static dev.odradek.protocol.ErrorCode.INVALID_GROUP_ID;
import static dev.odradek.protocol.ErrorCode.TOPIC_AUTHORIZATION_FAILED;

import dev.odradek.coordinator.GroupCoordinator;
import dev.odradek.coordinator.group.Group;
import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.message.ConsumerGroupDescribeRequest;
import dev.odradek.protocol.message.ConsumerGroupDescribeResponse;
import dev.odradek.protocol.message.ConsumerGroupDescribeResponse.DescribedGroup;
import dev.odradek.server.request.ApiHandler;
import dev.odradek.server.request.RequestContext;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/**
 * ConsumerGroupDescribe, v0-1. v1 says whether each member uses the classic or the consumer
 * protocol.
 */
record ConsumerGroupDescribeHandler(GroupCoordinator groups)
    implements ApiHandler<ConsumerGroupDescribeRequest> {
  @Override
  public CompletableFuture<ConsumerGroupDescribeResponse> handle(
      RequestContext context, ConsumerGroupDescribeRequest request) {

    var describer =
        new GroupDescriber<>(
            groups,
            context,
            request.includeAuthorizedOperations(),
            ConsumerGroupDescribeHandler::errorResponse);
    return describer
        .describeAll(
            request.groupIds(),
            id ->
                id.isEmpty()
                    ? describer.reject(id, INVALID_GROUP_ID)
                    : describer.read(
                        id, (group, operations) -> describe(id, group, operations, context)))
        .thenApply(described -> new ConsumerGroupDescribeResponse().groups(described));
  }

  private static DescribedGroup describe(
      String groupId, Group group, int operations, RequestContext context) {
    DescribedGroup found = group.protocols().describeConsumer();
    if (found == null) {
      return errorResponse(groupId, GROUP_ID_NOT_FOUND)
          .errorMessage(
              "Group "
                  + quote(groupId)
                  + (group.exists()
                      ? " is of the type " + group.members().asListedGroup().groupType() + "."
                      : " does not exist."));
    }
    return topicsOf(found).allMatch(topic -> context.authorize(DESCRIBE, TOPIC, topic))
        ? found.authorizedOperations(operations)
        : errorResponse(groupId, TOPIC_AUTHORIZATION_FAILED);
  }

  private static DescribedGroup errorResponse(String groupId, ErrorCode error) {
    return new DescribedGroup().groupId(groupId).errorCode(error);
  }

  private static Stream<String> topicsOf(DescribedGroup group) {
    return group.members().stream()
        .flatMap(member -> Stream.of(member.assignment(), member.targetAssignment()))
        .flatMap(assignment -> assignment.topicPartitions().stream())
        .map(ConsumerGroupDescribeResponse.TopicPartitions::topicName)
        .distinct();
  }
}
