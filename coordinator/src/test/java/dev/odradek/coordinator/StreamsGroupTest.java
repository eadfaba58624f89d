package dev.odradek.coordinator;

import static dev.odradek.protocol.ErrorCode.GROUP_MAX_SIZE_REACHED;
import static dev.odradek.protocol.ErrorCode.NONE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.odradek.coordinator.group.Group;
import dev.odradek.coordinator.membership.MemberIdAndEpoch;
import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.message.OffsetCommitValue;
import dev.odradek.protocol.message.StreamsGroupHeartbeatRequest;
import dev.odradek.protocol.message.StreamsGroupHeartbeatRequest.Endpoint;
import dev.odradek.protocol.message.StreamsGroupHeartbeatRequest.KeyValue;
import dev.odradek.protocol.message.StreamsGroupHeartbeatRequest.TaskOffset;
import dev.odradek.protocol.message.StreamsGroupHeartbeatResponse;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/**
 * A row is a member's name, a request and its options, or else an event. After {@code ->} comes the
 * response: the member epoch, the tasks if they are sent, any statuses, and "slow" for the full
 * heartbeat interval. A session lasts 45 s, a rebalance 6 s, and offsets 60 s.
 */
class StreamsGroupTest extends StreamsGroupFixture {
  private final Map<String, Integer> epochs = new HashMap<>();
  private final Map<String, List<String>> received = new HashMap<>();

  private void run(String table) {
    for (String row : table.lines().filter(line -> !line.isBlank()).toList()) {
      String[] sides = row.split("->", -1);
      assertThat(runRow(sides[0].strip().split(" +", -1)))
          .as(row)
          .isEqualTo(sides.length > 1 ? sides[1].strip() : "");
    }
  }

  private String runRow(String[] words) {
    switch (words[0]) {
      case "state" -> {
        return state();
      }
      case "wait" -> clock.advance(Duration.ofSeconds(Long.parseLong(words[1])));
      case "topics" -> setPartitions(Integer.parseInt(words[1]), Integer.parseInt(words[2]));
      case "reload" -> reload();
      case "expire" -> groups.expireOffsets();
      case "disk" -> log.appendError = ErrorCode.valueOf(words[1]);
      case "config" -> {
        groupConfig.put("streams." + words[1], words[2]);
        publishMetadata();
      }
      default -> {
        Map<String, String> options = new HashMap<>();
        Stream.of(words)
            .skip(2)
            .map(word -> word.split("=", -1))
            .forEach(pair -> options.put(pair[0], pair[1]));
        return runRequest(words[0], words[1], options);
      }
    }
    return "";
  }

  private String runRequest(String name, String verb, Map<String, String> options) {
    int epoch =
        options.containsKey("epoch")
            ? Integer.parseInt(options.get("epoch"))
            : epochs.getOrDefault(name, 0);
    if (verb.equals("commit")) {
      var commits =
          Map.of(
              PARTITION,
              new OffsetCommitValue().topicId(ORDERS.id()).commitTimestamp(clock.wallMs()));
      var sender = new MemberIdAndEpoch(name, null, epoch);
      return groups
          .<ErrorCode>submit(
              "g",
              error -> error,
              (group, pending, operation) ->
                  operation.respond(pending, group.commitOffsets(sender, commits, operation)))
          .join()
          .name();
    }
    StreamsGroupHeartbeatRequest request =
        switch (verb) {
          case "join" -> joinRequest(name, options.getOrDefault("process", name), 6000);
          case "beat" -> request(name, epoch);
          case "ack" ->
              owning(
                  request(name, epoch),
                  options.containsKey("owns") ? split(options.get("owns")) : received.get(name));
          default -> throw new IllegalArgumentException(verb);
        };
    request
        .instanceId(options.get("instance"))
        .shutdownApplication(options.containsKey("shutdown"));
    if (options.containsKey("state")) {
      request.taskOffsets(
          split(options.get("state")).stream()
              .map(each -> each.split(":", -1))
              .map(
                  pair ->
                      new TaskOffset()
                          .subtopologyId("0")
                          .partition(partitionOf(pair[0]))
                          .offset(Long.parseLong(pair[1])))
              .toList());
    }
    if (options.containsKey("zone")) {
      request.clientTags(List.of(new KeyValue().key("zone").value(options.get("zone"))));
    }
    return format(name, send(request));
  }

  private static List<String> split(String list) {
    return list.isEmpty() ? List.of() : List.of(list.split(",", -1));
  }

  private String format(String name, StreamsGroupHeartbeatResponse response) {
    if (response.errorCode() != NONE) {
      return response.errorCode().name();
    }
    epochs.put(name, response.memberEpoch());
    var text = new StringBuilder().append(response.memberEpoch());
    if (response.activeTasks() != null) {
      received.put(name, tasksIn(response));
      text.append(" [").append(String.join(",", tasksIn(response))).append("]");
    }
    response.status().forEach(status -> text.append(" status=").append(status.statusCode()));
    return text + (response.heartbeatIntervalMs() == 5000 ? " slow" : "");
  }

  @Test
  void aTaskMovesOnceItIsReportedGoneAndTheIntervalIsShortMeanwhile() {
    run(
        """
        a join  -> 2 [0,1]
        b join  -> 3 []
        a beat  -> 2 [0]
        a beat  -> 2
        b beat  -> 3
        state   -> Reconciling
        a ack   -> 3
        b beat  -> 3 [1]
        state   -> Stable
        wait 5
        a beat  -> 3 slow
        reload
        state   -> Stable
        b ack   -> 3 slow
        """);
  }

  @Test
  void aMemberThatMissedAResponseGetsItsTasksAgain() {
    run(
        """
        a join                -> 2 [0,1]
        b join                -> 3 []
        a beat                -> 2 [0]
        a ack owns=0,1        -> 2 [0]
        a ack                 -> 3
        b beat epoch=-1       -> -1
        a beat                -> 4 [0,1]
        a beat epoch=3        -> FENCED_MEMBER_EPOCH
        a ack epoch=2 owns=0  -> FENCED_MEMBER_EPOCH
        a ack epoch=3 owns=0  -> 4 [0,1]
        """);
  }

  @Test
  void aMemberThatIsSilentOrRevokesNothingIsRemovedAlsoByANewCoordinator() {
    run(
        """
        a join  -> 2 [0,1]
        b join  -> 3 []
        a beat  -> 2 [0]
        reload
        wait 6
        a beat  -> UNKNOWN_MEMBER_ID
        state   -> Assigning
        b beat  -> 4 [0,1]
        wait 44
        state   -> Stable
        wait 1
        state   -> Empty
        """);
  }

  @Test
  void theGroupFollowsItsTopics() {
    run(
        """
        topics 0 0
        a join  -> 2 [] status=1 slow
        topics 2 0
        a beat  -> 2 status=3 slow
        state   -> NotReady
        topics 2 2
        a beat  -> 3 [0,1]
        topics 3 2
        a beat  -> 3 [] status=2 slow
        reload
        state   -> NotReady
        topics 1 1
        a ack owns=0,1  -> 3 []
        a ack   -> 5 [0]
        """);
  }

  @Test
  void aStandbyBecomesActiveInOneStep() {
    run(
        """
        config num.standby.replicas 1
        a join  -> 2 [0,1]
        b join  -> 3 [s0]
        a beat  -> 2 [0]
        a ack   -> 3 [0,s1]
        b beat  -> 3 [1,s0]
        a beat epoch=-1  -> -1
        b beat  -> 4 [0,1]
        """);
  }

  @Test
  void aStandbyIsKeptWhileItsMemberWaitsForTheActiveTask() {
    run(
        """
        config num.standby.replicas 1
        topics 3 3
        a join  -> 2 [0,1,2]
        b join  -> 3 [s0,s1]
        a beat  -> 2 [0,1]
        a ack   -> 3 [0,1,s2]
        b beat  -> 3 [2,s0,s1]
        topics 2 2
        b beat  -> 3 [s0,s1]
        b ack   -> 4
        a beat  -> 3 [0]
        b beat  -> 4
        a ack   -> 4 [0,s1]
        b beat  -> 4 [1,s0]
        """);
  }

  @Test
  void standbysAreSpreadOverTheRackAwareTags() {
    run(
        """
        config num.standby.replicas 1
        config rack.aware.assignment.tags zone
        topics 1 1
        a join zone=x  -> 2 [0]
        b join zone=x  -> 3 [s0]
        c join zone=y  -> 4 [s0]
        b beat         -> 3 []
        d join         -> 5 [] status=6
        """);
  }

  @Test
  void instancesThatRestartOneByOneGetTheTasksWhoseStateTheyHave() {
    run(
        """
        topics 6 6
        a join state=1:9,4:9,0:2  -> 2 [0,1,2,3,4,5]
        b join state=0:9,3:9      -> 3 []
        c join state=2:9,5:9      -> 4 []
        a beat  -> 2 [1,4]
        a ack   -> 4
        b beat  -> 4 [0,3]
        c beat  -> 4 [2,5]
        """);
  }

  @Test
  void aSecondProcessGetsATaskThoughTheFirstHasAThreadForEach() {
    run(
        """
        a join process=p  -> 2 [0,1]
        b join process=p  -> 3 []
        c join process=q  -> 4 []
        d join process=q  -> 5 []
        a beat  -> 2 [0]
        a ack   -> 5
        b beat  -> 5
        c beat  -> 5 [1]
        """);
  }

  @Test
  void anInitialDelayHoldsOnlyAnEmptyGroupsFirstAssignment() {
    run(
        """
        config initial.rebalance.delay.ms 3000
        a join  -> 1 [] status=5
        b join  -> 1 [] status=5
        state   -> Assigning
        wait 3
        a beat  -> 3 [0]
        c join  -> 4 []
        """);
  }

  @Test
  void aStaticMembersPlaceIsKeptForOneSession() {
    run(
        """
        a join instance=i             -> 2 [0,1]
        a beat instance=i epoch=-2    -> -2
        a beat instance=i epoch=2     -> FENCED_MEMBER_EPOCH
        reload
        b join instance=i process=a   -> 2 [0,1] slow
        b beat instance=i epoch=-2    -> -2
        c join instance=i             -> 3 [0,1]
        c beat instance=i epoch=-2    -> -2
        wait 45
        state                         -> Empty
        """);
  }

  @Test
  void aShutdownIsForgottenOnceEveryStaticMemberHasStopped() {
    run(
        """
        a join instance=i             -> 2 [0,1]
        a beat epoch=9 shutdown=      -> FENCED_MEMBER_EPOCH
        a beat                        -> 2
        a beat shutdown=              -> 2 status=4
        a beat instance=i epoch=-2    -> -2
        b join instance=i process=a   -> 2 [0,1]
        """);
  }

  @Test
  void offsetsExpireWithTheGroupOnlyAfterItHasBeenEmptyForTheirRetention() {
    run(
        """
        a join    -> 2 [0,1]
        a commit  -> NONE
        wait 40
        a beat    -> 2 slow
        wait 40
        expire
        a beat epoch=-1  -> -1
        wait 59
        reload
        expire
        state     -> Empty
        wait 1
        expire
        state     -> Dead
        reload
        """);
    assertThat(log.stored).isEmpty();
  }

  @Test
  void aFailedAppendChangesNothing() {
    run(
        """
        disk KAFKA_STORAGE_ERROR
        a join  -> NOT_COORDINATOR
        state   -> Dead
        disk NONE
        a join  -> 2 [0,1]
        disk KAFKA_STORAGE_ERROR
        wait 45
        state   -> Stable
        disk NONE
        wait 1
        state   -> Empty
        """);
  }

  @Test
  void aFullGroupRejectsOnlyNewMembers() {
    IntStream.range(0, 10).forEach(i -> send(joinRequest("m" + i, "p", 6000)));

    assertThat(send(joinRequest("more", "p", 6000)).errorCode()).isEqualTo(GROUP_MAX_SIZE_REACHED);
    assertThat(send(joinRequest("m3", "p", 6000)).errorCode()).isEqualTo(NONE);
  }

  @Test
  void tasksWaitWhileTheBudgetHasNoRoomForThem() {
    run(
        """
        topics 9000 9000
        a join  -> 1 [] status=5 slow
        topics 2 2
        a beat  -> 2 [0,1]
        """);
  }

  @Test
  void topologiesCountAgainstTheBudgetUntilTheirGroupsAreDeleted() {
    List<String> sources = IntStream.range(0, 1000).mapToObj(i -> "topic-" + i).toList();
    List<ErrorCode> errors = new ArrayList<>();
    for (String groupId : List.of("g", "h", "i", "delete", "i")) {
      if (groupId.equals("delete")) {
        groups.runOnAll(Group::delete);
        continue;
      }
      StreamsGroupHeartbeatRequest join = joinRequest("a", "p", 6000).groupId(groupId);
      join.topology().subtopologies().get(0).sourceTopics(sources);
      errors.add(send(join).errorCode());
      send(request("a", -1).groupId(groupId));
    }

    assertThat(errors).containsExactly(NONE, NONE, GROUP_MAX_SIZE_REACHED, NONE);
  }

  @Test
  void aNewCoordinatorSendsTheEndpointsWhateverEpochOfThemTheMemberHas() {
    send(joinRequest("a", "p", 6000).userEndpoint(new Endpoint().host("h").port(1)));

    for (int claimed = 0; claimed < 5; claimed++) {
      reload();
      StreamsGroupHeartbeatResponse first = send(request("a", 2).endpointInformationEpoch(claimed));

      assertThat(first.partitionsByUserEndpoint().get(0).activePartitions().get(0).partitions())
          .containsExactly(0, 1);
      assertThat(
              send(request("a", 2).endpointInformationEpoch(first.endpointInformationEpoch()))
                  .partitionsByUserEndpoint())
          .isNull();
    }
  }

  @Test
  void theRecordsHaveKafkasTypes() {
    run("a join -> 2 [0,1]");

    assertThat(log.stored.stream().map(record -> (int) record.key()[1]))
        .containsOnly(17, 19, 20, 21, 22, 23);
  }
}
