package dev.odradek.server.lab;

import static dev.odradek.platform.UserText.quote;
import static dev.odradek.protocol.ErrorCode.NONE;
import static dev.odradek.protocol.ErrorCode.REQUEST_TIMED_OUT;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.stream.Collectors.toMap;

import dev.odradek.coordinator.GroupCoordinator;
import dev.odradek.coordinator.group.Group;
import dev.odradek.platform.UserText;
import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.TopicPartition;
import dev.odradek.protocol.message.ListGroupsResponse;
import dev.odradek.protocol.message.ListGroupsResponse.ListedGroup;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;

/** Looks at consumer groups through their coordinators. */
record Groups(Nodes nodes, Leaders leaders) {
  private static final long ANSWER_MS = 1000;

  /** A group at one moment. Its state has Kafka's name, and is empty unless the group exists. */
  record View(ErrorCode error, String state, int members, Map<TopicPartition, Long> offsets) {
    static View refused(ErrorCode error) {
      return new View(error, "", 0, Map.of());
    }

    static View of(Group group) {
      var consumers = group.protocols().describeConsumer();
      return new View(
          NONE,
          group.exists() ? group.members().summarize().groupState() : "",
          consumers != null
              ? consumers.members().size()
              : requireNonNull(group.protocols().describeClassic()).members().size(),
          group.offsets().all().entrySet().stream()
              .collect(toMap(Map.Entry::getKey, each -> each.getValue().offset())));
    }
  }

  View view(String groupId) {
    GroupCoordinator coordinator = leaders.insidesOfLeader(leaders.homeOfGroup(groupId)).groups();
    CompletableFuture<View> asked =
        coordinator.submit(
            groupId, View::refused, (group, reply, step) -> step.answer(reply, View.of(group)));
    View view = answer(asked, View.refused(REQUEST_TIMED_OUT));
    if (view.error() != NONE) {
      throw new UnavailableException(
          "The coordinator of %s answers %s".formatted(quote(groupId), view.error()));
    }
    if (view.state().isEmpty()) {
      throw new UnavailableException(
          "There is no group %s, only %s"
              .formatted(
                  quote(groupId),
                  ids().stream().limit(Report.MAX_LINES).map(UserText::quote).toList()));
    }
    return view;
  }

  List<String> ids() {
    return nodes.awake().stream()
        .flatMap(
            life ->
                answer(life.insides.groups().list(), new ListGroupsResponse()).groups().stream())
        .map(ListedGroup::groupId)
        .distinct()
        .sorted()
        .toList();
  }

  /** It does not depend on the lab's timers, which end when another thread closes the lab. */
  private static <T> T answer(CompletableFuture<T> asked, T instead) {
    try {
      return asked.get(ANSWER_MS, MILLISECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return instead;
    } catch (ExecutionException | TimeoutException e) {
      return instead;
    }
  }
}
