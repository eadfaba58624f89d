package dev.odradek.server.console.query;

import java.util.List;

/** Lists the ids of the groups that a broker coordinates. */
public record ListGroupsQuery() implements BrokerQuery<ListGroupsQuery.GroupIds> {
  public record GroupIds(List<String> ids) {}

  @Override
  public Class<GroupIds> resultType() {
    return GroupIds.class;
  }
}
