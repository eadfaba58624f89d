package dev.odradek.server.api.group;

import static dev.odradek.metadata.access.Operation.DESCRIBE;
import static dev.odradek.metadata.access.ResourceType.GROUP;
import static dev.odradek.metadata.access.ResourceType.TOPIC;
import static dev.odradek.platform.UserText.quote;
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
import dev.odradek.server.api.ApiHandler;
import dev.odradek.server.api.Caller;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.Stream;

/** ConsumerGroupDescribe, v0-1. v1 says which protocol each member speaks. */
public record ConsumerGroupDescribeHandler(GroupCoordinator groups)
    implements ApiHandler<ConsumerGroupDescribeRequest> {
  @Override
  public CompletableFuture<ConsumerGroupDescribeResponse> handle(
      Caller caller, ConsumerGroupDescribeRequest request) {

    return Futures.all(
            request.groupIds().stream()
                .distinct()
                .map(id -> describe(caller, id, request.includeAuthorizedOperations()))
                .toList())
        .thenApply(described -> new ConsumerGroupDescribeResponse().groups(described));
  }

  private CompletableFuture<DescribedGroup> describe(
      Caller caller, String groupId, boolean showsRights) {
    Function<ErrorCode, DescribedGroup> refusal =
        error -> new DescribedGroup().groupId(groupId).errorCode(error);
    if (!caller.may(DESCRIBE, GROUP, groupId)) {
      return completedFuture(refusal.apply(GROUP_AUTHORIZATION_FAILED));
    }
    if (groupId.isEmpty()) {
      return completedFuture(refusal.apply(INVALID_GROUP_ID));
    }
    return groups.submit(
        groupId,
        refusal,
        (group, reply, step) -> {
          DescribedGroup found = group.protocols().describeConsumer();
          if (found != null
              && !topicsOf(found).allMatch(topic -> caller.may(DESCRIBE, TOPIC, topic))) {
            step.refuse(reply, TOPIC_AUTHORIZATION_FAILED);
            return;
          }
          step.answer(
              reply,
              found != null
                  ? found.authorizedOperations(caller.rights().bitsOn(GROUP, groupId, showsRights))
                  : refusal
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
