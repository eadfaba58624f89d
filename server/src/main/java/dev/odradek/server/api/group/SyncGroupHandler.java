package dev.odradek.server.api.group;

import static dev.odradek.metadata.access.Operation.READ;
import static dev.odradek.metadata.access.ResourceType.GROUP;
import static dev.odradek.protocol.ErrorCode.GROUP_AUTHORIZATION_FAILED;
import static dev.odradek.protocol.ErrorCode.INVALID_GROUP_ID;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.odradek.coordinator.GroupCoordinator;
import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.message.SyncGroupRequest;
import dev.odradek.protocol.message.SyncGroupResponse;
import dev.odradek.server.api.ApiHandler;
import dev.odradek.server.api.Caller;
import java.util.concurrent.CompletableFuture;

/** SyncGroup, v0-5. v3 adds static members; v5 checks the protocol. */
public record SyncGroupHandler(GroupCoordinator groups) implements ApiHandler<SyncGroupRequest> {
  @Override
  public CompletableFuture<SyncGroupResponse> handle(Caller caller, SyncGroupRequest request) {
    if (!caller.may(READ, GROUP, request.groupId())) {
      return completedFuture(refusal(GROUP_AUTHORIZATION_FAILED));
    }
    if (request.groupId().isEmpty()) {
      return completedFuture(refusal(INVALID_GROUP_ID));
    }
    return groups.submit(
        request.groupId(),
        SyncGroupHandler::refusal,
        (group, reply, step) -> group.members().sync(request, reply, step));
  }

  private static SyncGroupResponse refusal(ErrorCode error) {
    return new SyncGroupResponse().errorCode(error);
  }
}
