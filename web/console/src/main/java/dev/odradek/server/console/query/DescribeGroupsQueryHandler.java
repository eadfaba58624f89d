package dev.odradek.server.console.query;

import static dev.odradek.metadata.security.AclOperation.DESCRIBE;
import static dev.odradek.metadata.security.ResourceType.GROUP;
import static dev.odradek.metadata.security.ResourceType.TOPIC;

import dev.odradek.coordinator.GroupCoordinator;
import dev.odradek.platform.Clock;
import dev.odradek.server.api.share.ShareService;
import dev.odradek.server.authorizer.Permissions;
import dev.odradek.server.console.query.DescribeGroupsQuery.GroupDescription;
import dev.odradek.server.console.query.DescribeGroupsQuery.GroupDescriptions;
import dev.odradek.server.http.HttpPrincipal;
import java.util.List;
import java.util.function.Predicate;

/**
 * Reads groups from this broker's coordinator, without the topics that the principal may not
 * describe.
 */
public record DescribeGroupsQueryHandler(
    ConsoleAuthorizer authorizer, GroupCoordinator groups, ShareService shares, Clock clock)
    implements QueryHandler<DescribeGroupsQuery, GroupDescriptions> {
  @Override
  public GroupDescriptions handle(HttpPrincipal principal, DescribeGroupsQuery query) {
    Permissions permissions = authorizer.permissionsOf(principal);
    Predicate<String> isVisible = topic -> permissions.permits(DESCRIBE, TOPIC, topic);
    var describer = new GroupDescriber(isVisible);
    List<GroupDescription> found =
        query.ids().stream()
            .filter(id -> permissions.permits(DESCRIBE, GROUP, id))
            .flatMap(id -> Awaits.await(groups.peek(id, describer::describe)).stream())
            .toList();
    return new GroupDescriptions(
        found.stream().anyMatch(group -> group.protocol().equals(DescribeGroupsQuery.SHARE))
            ? new ShareStartReader(shares.components().offsets(), isVisible, clock).addTo(found)
            : found);
  }
}
