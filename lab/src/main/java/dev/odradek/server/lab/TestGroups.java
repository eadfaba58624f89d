package dev.odradek.server.lab;

import static dev.odradek.platform.Sanitizer.quote;
import static dev.odradek.protocol.ErrorCode.NONE;
import static dev.odradek.protocol.ErrorCode.REQUEST_TIMED_OUT;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.stream.Collectors.toMap;

import dev.odradek.coordinator.GroupCoordinator;
import dev.odradek.coordinator.delivery.SharePartitionKey;
import dev.odradek.coordinator.delivery.ShareStateResult;
import dev.odradek.coordinator.group.Group;
import dev.odradek.coordinator.group.ShareGroup;
import dev.odradek.platform.Sanitizer;
import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.TopicPartition;
import dev.odradek.protocol.message.ListGroupsResponse;
import dev.odradek.protocol.message.ListGroupsResponse.ListedGroup;
import dev.odradek.server.api.share.ShareGroupOffsets;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;

/** Reads the state of a test cluster's groups directly from their coordinators. */
record TestGroups(TestBrokers brokers, TestLeaders leaders) {
  private static final long RESPONSE_TIMEOUT_MS = 1000;

  /**
   * A snapshot of one group. {@code state} is Kafka's name for the group's state, or empty if the
   * group does not exist.
   */
  record GroupStatus(
      ErrorCode error, String type, String state, int members, Map<TopicPartition, Long> offsets) {
    static GroupStatus failed(ErrorCode error) {
      return new GroupStatus(error, "", "", 0, Map.of());
    }

    static GroupStatus of(Group group) {
      ListedGroup listed = group.members().asListedGroup();
      return new GroupStatus(
          NONE,
          listed.groupType(),
          group.exists() ? listed.groupState() : "",
          memberCountOf(group),
          group.offsets().all().entrySet().stream()
              .collect(toMap(Map.Entry::getKey, each -> each.getValue().offset())));
    }

    private static int memberCountOf(Group group) {
      var consumers = group.protocols().describeConsumer();
      if (consumers != null) {
        return consumers.members().size();
      }
      var classic = group.protocols().describeClassic();
      if (classic != null) {
        return classic.members().size();
      }
      var streams = group.protocols().describeStreams();
      return streams != null
          ? streams.members().size()
          : ((ShareGroup) group.members()).describe().members().size();
    }

    boolean isShareGroup() {
      return type.equals("share");
    }
  }

  GroupStatus status(String groupId) {
    GroupCoordinator coordinator =
        leaders.componentsOfLeader(leaders.partitionForGroup(groupId)).groups();
    CompletableFuture<GroupStatus> future =
        coordinator.submit(
            groupId,
            GroupStatus::failed,
            (group, pending, operation) -> operation.respond(pending, GroupStatus.of(group)));
    GroupStatus status = getOrElse(future, GroupStatus.failed(REQUEST_TIMED_OUT));
    requireAnswer("coordinator", groupId, status.error());
    if (status.state().isEmpty()) {
      throw new UnavailableException(
          "There is no group %s, only %s"
              .formatted(
                  quote(groupId),
                  ids().stream().limit(ClusterReport.MAX_LINES).map(Sanitizer::quote).toList()));
    }
    return status;
  }

  /** Returns the partitions of the topics that a share group has read or subscribed to. */
  List<TopicPartition> sharePartitions(String groupId) {
    var found =
        getOrElse(
            shareOffsetsOf(groupId).topics(groupId),
            new ShareGroupOffsets.GroupTopics(REQUEST_TIMED_OUT, null, List.of()));
    requireAnswer("coordinator", groupId, found.error());
    return found.topics().stream()
        .flatMap(topic -> leaders.partitionsOf(topic.name()).stream())
        .toList();
  }

  /** Returns what is stored of a share group's deliveries in one partition. */
  ShareStateResult shareState(String groupId, TopicPartition name) {
    var key = new SharePartitionKey(groupId, leaders.topic(name.topic()).id(), name.partition());
    ShareStateResult stored =
        getOrElse(
            shareOffsetsOf(groupId).state().describe(key), ShareStateResult.of(REQUEST_TIMED_OUT));
    requireAnswer("share coordinator", groupId, stored.error());
    return stored;
  }

  private ShareGroupOffsets shareOffsetsOf(String groupId) {
    return leaders
        .componentsOfLeader(leaders.partitionForGroup(groupId))
        .shares()
        .components()
        .offsets();
  }

  private static void requireAnswer(String role, String groupId, ErrorCode error) {
    if (error != NONE) {
      throw new UnavailableException(
          "The %s of %s answers %s".formatted(role, quote(groupId), error));
    }
  }

  List<String> ids() {
    return brokers.responsive().stream()
        .flatMap(
            incarnation ->
                getOrElse(incarnation.components.groups().list(), new ListGroupsResponse())
                    .groups()
                    .stream())
        .map(ListedGroup::groupId)
        .distinct()
        .sorted()
        .toList();
  }

  /**
   * Returns the future's value, or the fallback if it fails or is late. The timeout does not use
   * the cluster's clock, whose timers stop when another thread closes the cluster.
   */
  private static <T> T getOrElse(CompletableFuture<T> future, T fallback) {
    try {
      return future.get(RESPONSE_TIMEOUT_MS, MILLISECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return fallback;
    } catch (ExecutionException | TimeoutException e) {
      return fallback;
    }
  }
}
