package dev.odradek.server.api.group;

import static dev.odradek.metadata.security.AclOperation.DELETE;
import static dev.odradek.metadata.security.ResourceType.GROUP;
import static dev.odradek.protocol.ErrorCode.GROUP_AUTHORIZATION_FAILED;
import static dev.odradek.protocol.ErrorCode.NONE;
import static dev.odradek.protocol.ErrorCode.NON_EMPTY_GROUP;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.odradek.coordinator.GroupCoordinator;
import dev.odradek.coordinator.group.ShareGroup;
import dev.odradek.platform.Futures;
import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.message.DeleteGroupsRequest;
import dev.odradek.protocol.message.DeleteGroupsResponse;
import dev.odradek.protocol.message.DeleteGroupsResponse.DeletableGroupResult;
import dev.odradek.server.api.share.ShareService;
import dev.odradek.server.request.ApiHandler;
import dev.odradek.server.request.RequestContext;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/**
 * DeleteGroups, v0-3. A share group's delivery state is deleted first, so that none outlives it.
 */
record DeleteGroupsHandler(GroupCoordinator groups, ShareService shares)
    implements ApiHandler<DeleteGroupsRequest> {
  @Override
  public CompletableFuture<DeleteGroupsResponse> handle(
      RequestContext context, DeleteGroupsRequest request) {
    return Futures.all(
            request.groupsNames().stream().distinct().map(id -> delete(context, id)).toList())
        .thenApply(results -> new DeleteGroupsResponse().results(results));
  }

  private CompletableFuture<DeletableGroupResult> delete(RequestContext context, String groupId) {
    var result = new DeletableGroupResult().groupId(groupId);
    if (!context.authorize(DELETE, GROUP, groupId)) {
      return completedFuture(result.errorCode(GROUP_AUTHORIZATION_FAILED));
    }
    return deleteUnlessItHasState(context, groupId)
        .thenCompose(
            outcome ->
                outcome
                    .map(CompletableFuture::completedFuture)
                    .orElseGet(
                        () ->
                            shares
                                .components()
                                .offsets()
                                .deleteAll(groupId)
                                .thenCompose(
                                    error ->
                                        error != NONE
                                            ? completedFuture(error)
                                            : deleteUnlessItHasState(context, groupId)
                                                .thenApply(
                                                    second -> second.orElse(NON_EMPTY_GROUP)))))
        .thenApply(result::errorCode);
  }

  /** The result is empty for an empty share group that still has topics. */
  private CompletableFuture<Optional<ErrorCode>> deleteUnlessItHasState(
      RequestContext context, String groupId) {
    return groups.submit(
        groupId,
        GroupClients.of(context),
        Optional::of,
        (group, pending, operation) ->
            operation.respond(
                pending,
                group.members() instanceof ShareGroup share
                        && share.isEmpty()
                        && !share.store().topicIds().isEmpty()
                    ? Optional.empty()
                    : Optional.of(group.delete(operation))));
  }
}
