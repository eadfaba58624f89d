package dev.odradek.server.api.group;

import static dev.odradek.metadata.security.AclOperation.DESCRIBE;
import static dev.odradek.metadata.security.ResourceType.GROUP;
import static dev.odradek.metadata.security.ResourceType.TOPIC;
import static dev.odradek.platform.Sanitizer.quote;
import static dev.odradek.protocol.ErrorCode.GROUP_AUTHORIZATION_FAILED;
import static dev.odradek.protocol.ErrorCode.GROUP_ID_NOT_FOUND;
import static dev.odradek.protocol.ErrorCode.INVALID_GROUP_ID;
import static dev.odradek.protocol.ErrorCode.TOPIC_AUTHORIZATION_FAILED;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.odradek.coordinator.GroupCoordinator;
import dev.odradek.platform.Futures;
import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.message.ConsumerGroupDescribeRequest;
import dev.odradek.protocol.message.ConsumerGroupDescribeResponse;
import dev.odradek.protocol.message.ConsumerGroupDescribeResponse.DescribedGroup;
import dev.odradek.server.request.ApiHandler;
import dev.odradek.server.request.RequestContext;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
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

    return Futures.all(
            request.groupIds().stream()
                .distinct()
                .map(id -> describe(context, id, request.includeAuthorizedOperations()))
                .toList())
        .thenApply(described -> new ConsumerGroupDescribeResponse().groups(described));
  }

  private CompletableFuture<DescribedGroup> describe(
      RequestContext context, String groupId, boolean includesOperations) {
    Function<ErrorCode, DescribedGroup> errorResponse =
        error -> new DescribedGroup().groupId(groupId).errorCode(error);
    if (!context.authorize(DESCRIBE, GROUP, groupId)) {
      return completedFuture(errorResponse.apply(GROUP_AUTHORIZATION_FAILED));
    }
    if (groupId.isEmpty()) {
      return completedFuture(errorResponse.apply(INVALID_GROUP_ID));
    }
    return groups.submit(
        groupId,
        errorResponse,
        (group, pending, operation) -> {
          DescribedGroup found = group.protocols().describeConsumer();
          if (found != null
              && !topicsOf(found).allMatch(topic -> context.authorize(DESCRIBE, TOPIC, topic))) {
            operation.reject(pending, TOPIC_AUTHORIZATION_FAILED);
            return;
          }
          operation.respond(
              pending,
              found != null
                  ? found.authorizedOperations(
                      context
                          .permissions()
                          .authorizedOperations(GROUP, groupId, includesOperations))
                  : errorResponse
                      .apply(GROUP_ID_NOT_FOUND)
                      .errorMessage(
                          "Group "
                              + quote(groupId)
                              + (group.exists() ? " is classic." : " does not exist.")));
        });
  }

  private static Stream<String> topicsOf(DescribedGroup group) {
    return group.members().stream()
        .flatMap(member -> Stream.of(member.assignment(), member.targetAssignment()))
        .flatMap(assignment -> assignment.topicPartitions().stream())
        .map(ConsumerGroupDescribeResponse.TopicPartitions::topicName)
        .distinct();
  }
}
