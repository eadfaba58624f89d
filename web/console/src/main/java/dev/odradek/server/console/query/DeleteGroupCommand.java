package dev.odradek.server.console.query;

import dev.odradek.server.json.SchemaName;

/** Has a group's coordinator delete it, with its offsets. It fails if the group has members. */
public record DeleteGroupCommand(String group)
    implements BrokerQuery<DeleteGroupCommand.DeletedGroup> {
  @SchemaName("DeletedGroup")
  public record DeletedGroup(String group) {}

  @Override
  public Class<DeletedGroup> resultType() {
    return DeletedGroup.class;
  }
}
