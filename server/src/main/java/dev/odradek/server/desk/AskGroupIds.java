package dev.odradek.server.desk;

import static dev.odradek.metadata.access.Operation.DESCRIBE;
import static dev.odradek.metadata.access.ResourceType.GROUP;

import dev.odradek.protocol.message.ListGroupsResponse;
import dev.odradek.protocol.message.ListGroupsResponse.ListedGroup;
import dev.odradek.server.access.Rights;
import java.util.List;

/** The groups that a broker coordinates. */
public record AskGroupIds() implements Question<AskGroupIds.Ids> {
  public record Ids(List<String> ids) {}

  @Override
  public Ids answer(Desk desk, Guest guest) {
    Rights rights = desk.rightsOf(guest);
    ListGroupsResponse listed = desk.await(desk.groups().list());
    PlainWords.throwIfError(listed.errorCode(), null);
    return new Ids(
        listed.groups().stream()
            .map(ListedGroup::groupId)
            .filter(id -> rights.include(DESCRIBE, GROUP, id))
            .toList());
  }
}
