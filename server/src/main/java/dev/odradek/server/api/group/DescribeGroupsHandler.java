package dev.odradek.server.api.group;

import static dev.odradek.platform.UserText.quote;
import static dev.odradek.protocol.ErrorCode.GROUP_ID_NOT_FOUND;

import dev.odradek.coordinator.GroupCoordinator;
import dev.odradek.platform.Futures;
import dev.odradek.protocol.message.DescribeGroupsRequest;
import dev.odradek.protocol.message.DescribeGroupsResponse;
import dev.odradek.protocol.message.DescribeGroupsResponse.DescribedGroup;
import dev.odradek.server.api.ApiHandler;
import dev.odradek.server.api.Caller;
import dev.odradek.server.api.Operation;
import java.util.concurrent.CompletableFuture;

/** DescribeGroups, v0-6. Up to v5 a group that does not exist is merely dead; in v6, an error. */
public record DescribeGroupsHandler(GroupCoordinator groups)
    implements ApiHandler<DescribeGroupsRequest> {
  @Override
  public CompletableFuture<DescribeGroupsResponse> handle(
      Caller caller, DescribeGroupsRequest request) {
    int operations = Operation.onGroup(request.includeAuthorizedOperations());
    return Futures.all(
            request.groups().stream()
                .distinct()
                .map(id -> describe(id, caller.version(), operations))
                .toList())
        .thenApply(described -> new DescribeGroupsResponse().groups(described));
  }

  private CompletableFuture<DescribedGroup> describe(String groupId, int version, int operations) {
    return groups.submit(
        groupId,
        error -> new DescribedGroup().groupId(groupId).errorCode(error),
        (group, reply, step) -> {
          DescribedGroup found = group.exists() ? group.protocols().describeClassic() : null;
          step.answer(
              reply,
              (found != null ? found : absent(groupId, version)).authorizedOperations(operations));
        });
  }

  private static DescribedGroup absent(String groupId, int version) {
    var dead = new DescribedGroup().groupId(groupId).groupState("Dead");
    return version < 6
        ? dead
        : dead.errorCode(GROUP_ID_NOT_FOUND)
            .errorMessage("There is no classic group " + quote(groupId) + ".");
  }
}
