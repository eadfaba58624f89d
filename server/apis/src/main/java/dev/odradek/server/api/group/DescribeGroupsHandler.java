package dev.odradek.server.api.group;

import static dev.odradek.metadata.security.AclOperation.DESCRIBE;
import static dev.odradek.metadata.security.ResourceType.GROUP;
import static dev.odradek.platform.Sanitizer.quote;
import static dev.odradek.protocol.ErrorCode.GROUP_AUTHORIZATION_FAILED;
import static dev.odradek.protocol.ErrorCode.GROUP_ID_NOT_FOUND;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.odradek.coordinator.GroupCoordinator;
import dev.odradek.platform.Futures;
import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.message.DescribeGroupsRequest;
import dev.odradek.protocol.message.DescribeGroupsResponse;
import dev.odradek.protocol.message.DescribeGroupsResponse.DescribedGroup;
import dev.odradek.server.request.ApiHandler;
import dev.odradek.server.request.RequestContext;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/**
 * DescribeGroups, v0-6. A group that does not exist is reported as Dead, and from v6 also with an
 * error.
 */
record DescribeGroupsHandler(GroupCoordinator groups) implements ApiHandler<DescribeGroupsRequest> {
  @Override
  public CompletableFuture<DescribeGroupsResponse> handle(
      RequestContext context, DescribeGroupsRequest request) {

    return Futures.all(
            request.groups().stream()
                .distinct()
                .map(id -> describe(context, id, request.includeAuthorizedOperations()))
                .toList())
        .thenApply(described -> new DescribeGroupsResponse().groups(described));
  }

  private CompletableFuture<DescribedGroup> describe(
      RequestContext context, String groupId, boolean includesOperations) {
    Function<ErrorCode, DescribedGroup> errorResponse =
        error -> new DescribedGroup().groupId(groupId).errorCode(error);
    if (!context.authorize(DESCRIBE, GROUP, groupId)) {
      return completedFuture(errorResponse.apply(GROUP_AUTHORIZATION_FAILED));
    }
    int operations = context.permissions().authorizedOperations(GROUP, groupId, includesOperations);
    return groups.submit(
        groupId,
        errorResponse,
        (group, pending, operation) -> {
          DescribedGroup found = group.exists() ? group.protocols().describeClassic() : null;
          operation.respond(
              pending,
              (found != null ? found : notFound(groupId, context.version()))
                  .authorizedOperations(operations));
        });
  }

  private static DescribedGroup notFound(String groupId, int version) {
    var dead = new DescribedGroup().groupId(groupId).groupState("Dead");
    return version < 6
        ? dead
        : dead.errorCode(GROUP_ID_NOT_FOUND)
            .errorMessage("There is no classic group " + quote(groupId) + ".");
  }
}
