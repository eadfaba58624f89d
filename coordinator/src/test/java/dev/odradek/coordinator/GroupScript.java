package dev.odradek.coordinator;

import static dev.odradek.protocol.ErrorCode.NONE;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.odradek.coordinator.consumer.ConsumerHeartbeat;
import dev.odradek.coordinator.consumer.ConsumerProtocol;
import dev.odradek.coordinator.group.Group;
import dev.odradek.coordinator.membership.ConsumerGroupConfig;
import dev.odradek.coordinator.membership.GroupClient;
import dev.odradek.coordinator.membership.GroupCoordinatorConfig;
import dev.odradek.coordinator.membership.GroupOperation;
import dev.odradek.coordinator.membership.JoinContext;
import dev.odradek.coordinator.membership.MemberIdAndEpoch;
import dev.odradek.coordinator.membership.ShareMembershipConfig;
import dev.odradek.coordinator.membership.StreamsGroupConfig;
import dev.odradek.coordinator.runtime.CoordinatorContext;
import dev.odradek.coordinator.runtime.CoordinatorRecord;
import dev.odradek.coordinator.runtime.TxnProducer;
import dev.odradek.metadata.cluster.Topic;
import dev.odradek.platform.ManualClock;
import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.TopicPartition;
import dev.odradek.protocol.Uuid;
import dev.odradek.protocol.message.ConsumerGroupHeartbeatRequest;
import dev.odradek.protocol.message.ConsumerGroupHeartbeatResponse;
import dev.odradek.protocol.message.ConsumerProtocolAssignment;
import dev.odradek.protocol.message.ConsumerProtocolSubscription;
import dev.odradek.protocol.message.JoinGroupRequest;
import dev.odradek.protocol.message.JoinGroupRequest.JoinGroupRequestProtocol;
import dev.odradek.protocol.message.JoinGroupResponse;
import dev.odradek.protocol.message.LeaveGroupRequest.MemberIdentity;
import dev.odradek.protocol.message.OffsetCommitValue;
import dev.odradek.protocol.message.SyncGroupRequest;
import dev.odradek.protocol.message.SyncGroupRequest.SyncGroupRequestAssignment;
import dev.odradek.protocol.message.SyncGroupResponse;
import dev.odradek.protocol.record.TxnMarker;
import dev.odradek.protocol.record.VerificationGuard;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Function;

/**
 * Runs a table of requests against one group, whose members subscribe to a topic of two partitions.
 *
 * <p>A row is a member's name, a request and its options, or else an event such as {@code wait}.
 * After {@code ->} come all responses that the row causes, including those to earlier requests that
 * were held. A classic session lasts 10 s, a consumer's 45 s, and the rebalance timeout is 6 s.
 */
public final class GroupScript {
  private static final Uuid ORDERS_ID = new Uuid(1, 1);
  private static final long PRODUCER_ID = 7;

  private final ManualClock clock = new ManualClock();
  private final InMemoryCoordinatorLog log = new InMemoryCoordinatorLog();
  private final GroupCoordinator groups;
  private final Map<String, String> memberIds = new HashMap<>();
  private final List<String> responses = new ArrayList<>();
  private final Set<GroupClient> closedConnections = new HashSet<>();
  private int partitionCount = 2;
  private int leaderEpoch;

  private GroupScript(int initialDelayMs, boolean mayMigrate) {
    groups =
        new GroupCoordinator(
            new CoordinatorContext(
                1,
                4 << 20,
                (name, epoch) -> log,
                clock,
                Runnable::run,
                () -> completedFuture(null)),
            new GroupCoordinatorConfig(
                1000,
                60_000,
                initialDelayMs,
                3,
                60_000,
                new ConsumerGroupConfig(45_000, 5000, 3, List.of("range"), mayMigrate, mayMigrate),
                () -> new ShareMembershipConfig(45_000, 5000, 3),
                () -> new StreamsGroupConfig(45_000, 5000, 10, 0, 0, 60_000, 10_000, List.of())),
            Runnable::run);
    publishMetadata();
  }

  /** Returns a new coordinator whose groups have at most three members, and may migrate. */
  public static GroupScript withDefaults() {
    return new GroupScript(0, true);
  }

  public static GroupScript withInitialRebalanceDelayMs(int delayMs) {
    return new GroupScript(delayMs, true);
  }

  public static GroupScript withMigrationDisabled() {
    return new GroupScript(0, false);
  }

  public void run(String table) {
    for (String row : table.lines().filter(line -> !line.isBlank()).toList()) {
      String[] sides = row.split("->", -1);
      responses.clear();
      runRow(List.of(sides[0].strip().split(" +", -1)));
      assertThat(responses.stream().sorted().collect(joining("; ")))
          .as(row)
          .isEqualTo(sides.length > 1 ? sides[1].strip() : "");
    }
  }

  private void runRow(List<String> words) {
    switch (words.get(0)) {
      case "wait" -> clock.advance(Duration.ofMillis(Long.parseLong(words.get(1))));
      case "failover" -> {
        leaderEpoch++;
        publishMetadata();
      }
      case "partitions" -> {
        partitionCount = Integer.parseInt(words.get(1));
        publishMetadata();
      }
      case "appends" -> log.appendError = ErrorCode.valueOf(words.get(1));
      case "abort" -> groups.writeMarker(0, new TxnMarker(PRODUCER_ID, (short) 0, false, 0, false));
      case "expire" -> groups.expireOffsets();
      case "state" ->
          groups
              .list()
              .join()
              .groups()
              .forEach(listed -> responses.add(listed.groupType() + " " + listed.groupState()));
      default -> new Request(words).send();
    }
  }

  private void publishMetadata() {
    groups.onChange(
        GroupCoordinatorFixture.snapshot(
            List.of(
                GroupCoordinatorFixture.topic("orders", ORDERS_ID, partitionCount, 1, 0),
                GroupCoordinatorFixture.topic(
                    Topic.CONSUMER_OFFSETS, new Uuid(2, 2), 1, 1, leaderEpoch))));
  }

  private static List<String> split(String list) {
    return list.isEmpty() ? List.of() : List.of(list.split(",", -1));
  }

  private static List<Integer> indexes(String list) {
    return split(list).stream().map(Integer::valueOf).toList();
  }

  /** Every member id ends with a hyphen and the member's name. */
  private static String nameOf(String memberId) {
    return memberId.substring(memberId.lastIndexOf('-') + 1);
  }

  /** The request of one row. */
  private final class Request {
    private final String name;
    private final String api;
    private final Map<String, String> options = new HashMap<>();

    Request(List<String> words) {
      name = words.get(0);
      api = words.get(1);
      for (String option : words.subList(2, words.size())) {
        String[] keyAndValue = option.split("=", 2);
        options.put(keyAndValue[0], keyAndValue[1]);
      }
    }

    void send() {
      switch (api) {
        case "JoinGroup" -> joinGroup();
        case "SyncGroup" -> syncGroup();
        case "ConsumerHeartbeat" -> consumerHeartbeat();
        case "FindCoordinator" -> {
          GroupClient client = client();
          groups.onLookup("g", client, () -> !closedConnections.contains(client));
        }
        case "close" -> closedConnections.add(client());
        case "Heartbeat" ->
            respondWith((group, operation) -> group.members().heartbeat(sender(), operation));
        case "LeaveGroup" -> respondWith(this::leaveGroup);
        case "OffsetCommit" -> respondWith(this::commit);
        case "TxnOffsetCommit" ->
            respondWith(
                (group, operation) -> {
                  operation.appendInTransaction(
                      new TxnProducer(PRODUCER_ID, (short) 0, VerificationGuard.UNVERIFIED));
                  return commit(group, operation);
                });
        case "OffsetFetch" -> respondWith(this::fetch);
        case "OffsetDelete" -> respondWith(this::deleteOffset);
        case "DeleteGroups" -> respondWith(Group::delete);
        default -> throw new IllegalArgumentException(api);
      }
    }

    private int number(String option, int ifAbsent) {
      return options.containsKey(option) ? Integer.parseInt(options.get(option)) : ifAbsent;
    }

    /** The member named {@code admin} is a client outside the group. */
    private MemberIdAndEpoch sender() {
      return new MemberIdAndEpoch(
          name.equals("admin") ? "" : memberIds.getOrDefault(name, "client-" + name),
          options.get("instance"),
          number("gen", number("epoch", -1)));
    }

    /**
     * The client id is the member's name unless the row has one, and a port stands for a
     * connection.
     */
    private GroupClient client() {
      return new GroupClient(
          options.getOrDefault("client", name),
          new InetSocketAddress(InetAddress.getLoopbackAddress(), number("port", 0)));
    }

    private <R> void submit(
        Function<ErrorCode, R> errorResponse,
        GroupCoordinator.GroupAction<R> action,
        Function<R, String> format) {
      groups
          .submit("g", client(), errorResponse, action)
          .thenApply(format)
          .exceptionally(Throwable::toString)
          .thenAccept(text -> responses.add(name + ": " + text));
    }

    private void respondWith(BiFunction<Group, GroupOperation, ErrorCode> action) {
      this.<ErrorCode>submit(
          error -> error,
          (group, pending, operation) -> operation.respond(pending, action.apply(group, operation)),
          ErrorCode::name);
    }

    private ErrorCode leaveGroup(Group group, GroupOperation operation) {
      var identity =
          new MemberIdentity().memberId(sender().memberId()).groupInstanceId(sender().instanceId());
      return group.protocols().leave(List.of(identity), operation).get(0);
    }

    private ErrorCode commit(Group group, GroupOperation operation) {
      return group.commitOffsets(
          sender(),
          Map.of(
              new TopicPartition("orders", number("partition", 0)),
              new OffsetCommitValue().offset(5).topicId(ORDERS_ID)),
          operation);
    }

    private ErrorCode fetch(Group group, GroupOperation operation) {
      ErrorCode error = group.members().validateOffsetFetch(sender());
      if (error == NONE) {
        group.members().onOffsetFetch(sender(), partition -> true);
      }
      return error;
    }

    private ErrorCode deleteOffset(Group group, GroupOperation operation) {
      Set<TopicPartition> kept = new HashSet<>();
      ErrorCode error =
          group.deleteOffsets(Set.of(new TopicPartition("orders", 0)), kept, operation);
      return kept.isEmpty() ? error : ErrorCode.GROUP_SUBSCRIBED_TO_TOPIC;
    }

    private void joinGroup() {
      var subscription =
          new ConsumerProtocolSubscription()
              .topics(split(options.getOrDefault("topics", "orders")))
              .ownedPartitions(
                  List.of(
                      new ConsumerProtocolSubscription.TopicPartition()
                          .topic("orders")
                          .partitions(indexes(options.getOrDefault("owns", "")))));
      var request =
          new JoinGroupRequest()
              .memberId(memberIds.getOrDefault(name, ""))
              .groupInstanceId(options.get("instance"))
              .sessionTimeoutMs(number("session", 10_000))
              .rebalanceTimeoutMs(6000)
              .protocolType(options.getOrDefault("type", "consumer"))
              .protocols(
                  split(options.getOrDefault("protocols", "range")).stream()
                      .map(
                          protocol ->
                              new JoinGroupRequestProtocol()
                                  .name(protocol)
                                  .metadata(CoordinatorRecord.encode(3, subscription, 3)))
                      .toList());
      var joinContext = new JoinContext("client", "/host", number("version", 3), name);
      submit(
          error -> new JoinGroupResponse().errorCode(error),
          (group, pending, operation) ->
              group.protocols().join(request, joinContext, pending, operation),
          this::onJoined);
    }

    private String onJoined(JoinGroupResponse response) {
      if (!response.memberId().isEmpty()) {
        memberIds.put(name, response.memberId());
      }
      if (response.errorCode() != NONE) {
        return response.errorCode().name();
      }
      String members =
          response.members().stream().map(each -> nameOf(each.memberId())).collect(joining(","));
      return "gen="
          + response.generationId()
          + (response.leader().isEmpty() ? "" : " leader=" + nameOf(response.leader()))
          + (members.isEmpty() ? "" : " members=" + members)
          + ("range".equals(response.protocolName()) ? "" : " " + response.protocolName())
          + (response.skipAssignment() ? " skipAssignment" : "");
    }

    /** An option that is a member's name gives that member's partitions. */
    private void syncGroup() {
      List<SyncGroupRequestAssignment> assignments = new ArrayList<>();
      memberIds.forEach(
          (assignee, memberId) -> {
            if (options.containsKey(assignee)) {
              var assignment =
                  new ConsumerProtocolAssignment()
                      .userData(new byte[number("userData", 0)])
                      .assignedPartitions(
                          List.of(
                              new ConsumerProtocolAssignment.TopicPartition()
                                  .topic("orders")
                                  .partitions(indexes(options.get(assignee)))));
              assignments.add(
                  new SyncGroupRequestAssignment()
                      .memberId(memberId)
                      .assignment(CoordinatorRecord.encode(3, assignment, 3)));
            }
          });
      var request =
          new SyncGroupRequest()
              .memberId(sender().memberId())
              .groupInstanceId(sender().instanceId())
              .generationId(sender().generationOrEpoch())
              .protocolName(options.get("protocol"))
              .assignments(assignments);
      submit(
          error -> new SyncGroupResponse().errorCode(error),
          (group, pending, operation) -> group.members().sync(request, pending, operation),
          response ->
              response.errorCode() != NONE
                  ? response.errorCode().name()
                  : ConsumerProtocol.readAssignment(response.assignment())
                      .assignedPartitions()
                      .stream()
                      .flatMap(topic -> topic.partitions().stream())
                      .toList()
                      .toString());
    }

    /**
     * As a client does, it sends every field when it joins, and afterwards only those in the row.
     */
    private void consumerHeartbeat() {
      var request =
          new ConsumerGroupHeartbeatRequest()
              .groupId("g")
              .memberId(sender().memberId())
              .instanceId(sender().instanceId())
              .memberEpoch(sender().generationOrEpoch());
      if (request.memberEpoch() == ConsumerHeartbeat.JOIN_EPOCH) {
        request
            .rebalanceTimeoutMs(6000)
            .subscribedTopicNames(List.of("orders"))
            .topicPartitions(List.of());
      }
      if (options.containsKey("topics")) {
        request.subscribedTopicNames(split(options.get("topics")));
      }
      if (options.containsKey("owns")) {
        request.topicPartitions(
            List.of(
                new ConsumerGroupHeartbeatRequest.TopicPartitions()
                    .topicId(ORDERS_ID)
                    .partitions(indexes(options.get("owns")))));
      }
      var heartbeat = new ConsumerHeartbeat(request, "client", "/host", null, topic -> true);
      submit(
          error -> new ConsumerGroupHeartbeatResponse().errorCode(error),
          (group, pending, operation) -> group.protocols().heartbeat(heartbeat, pending, operation),
          Request::format);
    }

    private static String format(ConsumerGroupHeartbeatResponse response) {
      if (response.errorCode() != NONE) {
        return response.errorCode().name();
      }
      return "epoch="
          + response.memberEpoch()
          + (response.assignment() == null
              ? ""
              : " "
                  + response.assignment().topicPartitions().stream()
                      .flatMap(topic -> topic.partitions().stream())
                      .toList());
    }
  }
}
