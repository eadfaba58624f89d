package dev.odradek.server.api.group;

import static dev.odradek.platform.UserText.quote;
import static dev.odradek.protocol.ErrorCode.GROUP_ID_NOT_FOUND;
import static dev.odradek.protocol.ErrorCode.INVALID_GROUP_ID;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.odradek.coordinator.GroupCoordinator;
import dev.odradek.platform.Futures;
import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.message.ConsumerGroupDescribeRequest;
import dev.odradek.protocol.message.ConsumerGroupDescribeResponse;
import dev.odradek.protocol.message.ConsumerGroupDescribeResponse.DescribedGroup;
import dev.odradek.server.api.ApiHandler;
import dev.odradek.server.api.Caller;
import dev.odradek.server.api.Operation;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/** ConsumerGroupDescribe, v0-1. v1 says which protocol each member speaks. */
public record ConsumerGroupDescribeHandler(GroupCoordinator groups)
    implements ApiHandler<ConsumerGroupDescribeRequest> {
  @Override
  public CompletableFuture<ConsumerGroupDescribeResponse> handle(
      Caller caller, ConsumerGroupDescribeRequest request) {
    int operations = Operation.onGroup(request.includeAuthorizedOperations());
    return Futures.all(
            request.groupIds().stream().distinct().map(id -> describe(id, operations)).toList())
        .thenApply(described -> new ConsumerGroupDescribeResponse().groups(described));
  }

  private CompletableFuture<DescribedGroup> describe(String groupId, int operations) {
    Function<ErrorCode, DescribedGroup> refusal =
        error -> new DescribedGroup().groupId(groupId).errorCode(error);
    if (groupId.isEmpty()) {
      return completedFuture(refusal.apply(INVALID_GROUP_ID));
    }
    return groups.submit(
        groupId,
        refusal,
        (group, reply, step) -> {
          DescribedGroup found = group.protocols().describeConsumer();
          step.answer(
              reply,
              found != null
                  ? found.authorizedOperations(operations)
                  : refusal
                      .apply(GROUP_ID_NOT_FOUND)
                      .errorMessage(
                          "Group "
                              + quote(groupId)
                              + (group.exists() ? " is classic." : " does not exist.")));
        });
  }
}
