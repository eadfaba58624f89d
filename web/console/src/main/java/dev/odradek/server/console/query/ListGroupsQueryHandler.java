package dev.odradek.server.console.query;

import static dev.odradek.metadata.security.AclOperation.DESCRIBE;
import static dev.odradek.metadata.security.ResourceType.GROUP;

import dev.odradek.coordinator.GroupCoordinator;
import dev.odradek.protocol.message.ListGroupsResponse;
import dev.odradek.protocol.message.ListGroupsResponse.ListedGroup;
import dev.odradek.server.authorizer.Permissions;
import dev.odradek.server.console.query.ListGroupsQuery.GroupIds;
import dev.odradek.server.http.HttpPrincipal;

/** Lists the groups on this broker's coordinator that the principal may describe. */
public record ListGroupsQueryHandler(ConsoleAuthorizer authorizer, GroupCoordinator groups)
    implements QueryHandler<ListGroupsQuery, GroupIds> {
  @Override
  public GroupIds handle(HttpPrincipal principal, ListGroupsQuery query) {
    Permissions permissions = authorizer.permissionsOf(principal);
    ListGroupsResponse listed = Awaits.await(groups.list());
    ProtocolDescriptions.throwIfError(listed.errorCode(), null);
    return new GroupIds(
        listed.groups().stream()
            .map(ListedGroup::groupId)
            .filter(id -> permissions.permits(DESCRIBE, GROUP, id))
            .toList());
  }
}
