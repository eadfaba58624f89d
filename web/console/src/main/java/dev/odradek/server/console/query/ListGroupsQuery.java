package dev.odradek.server.console.query;

import static dev.odradek.metadata.security.AclOperation.DESCRIBE;
import static dev.odradek.metadata.security.ResourceType.GROUP;

import dev.odradek.protocol.message.ListGroupsResponse;
import dev.odradek.protocol.message.ListGroupsResponse.ListedGroup;
import dev.odradek.server.authorizer.Permissions;
import dev.odradek.server.http.HttpPrincipal;
import java.util.List;

/** Lists the ids of the groups that a broker coordinates. */
public record ListGroupsQuery() implements BrokerQuery<ListGroupsQuery.GroupIds> {
  public record GroupIds(List<String> ids) {}

  @Override
  public GroupIds answer(ConsoleBackend desk, HttpPrincipal principal) {
    Permissions permissions = desk.rightsOf(principal);
    ListGroupsResponse listed = desk.await(desk.groups().list());
    ProtocolDescriptions.throwIfError(listed.errorCode(), null);
    return new GroupIds(
        listed.groups().stream()
            .map(ListedGroup::groupId)
            .filter(id -> permissions.permits(DESCRIBE, GROUP, id))
            .toList());
  }
}
