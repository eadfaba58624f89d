package dev.odradek.server.console.query;

import dev.odradek.protocol.message.ApiKey;
import dev.odradek.protocol.message.DeleteGroupsRequest;
import dev.odradek.protocol.message.DeleteGroupsResponse;
import dev.odradek.server.console.query.DeleteGroupCommand.DeletedGroup;
import dev.odradek.server.http.HttpPrincipal;
import java.util.List;

/** Deletes a group of any type through the DeleteGroups handler. */
public record DeleteGroupCommandHandler(InternalRequestSender requests)
    implements QueryHandler<DeleteGroupCommand, DeletedGroup> {
  @Override
  public DeletedGroup handle(HttpPrincipal principal, DeleteGroupCommand command) {
    DeleteGroupsResponse response =
        requests.send(
            principal,
            ApiKey.DELETE_GROUPS,
            ApiKey.DELETE_GROUPS.highestVersion(),
            new DeleteGroupsRequest().groupsNames(List.of(command.group())),
            DeleteGroupsResponse.class);
    ProtocolDescriptions.throwIfError(response.results().get(0).errorCode(), null);
    return new DeletedGroup(command.group());
  }
}
