package dev.odradek.server.broker.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.odradek.metadata.cluster.LeaderAndIsr;
import dev.odradek.metadata.cluster.Topic;
import dev.odradek.protocol.TopicPartition;
import dev.odradek.protocol.message.ApiKey;
import dev.odradek.protocol.message.StreamsGroupHeartbeatRequest;
import dev.odradek.protocol.message.StreamsGroupHeartbeatResponse;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Members of a streams group that join, leave and vanish, and are slow to give up tasks. One is
 * static, and two share a process. No task may be active on two members, or be twice in one
 * process.
 *
 * <p>A member relies on its tasks for the session timeout, counted from the sending of its last
 * heartbeat that succeeded. A deposed coordinator's response does not extend that.
 */
final class StreamsGroupWorkload implements Workload {
  static final int SESSION_TIMEOUT_MS = 2500;
  private static final TopicPartition COORDINATOR = new TopicPartition(Topic.CONSUMER_OFFSETS, 0);
  private static final String STATEFUL = "0";
  private static final String STATELESS = "1";

  private record Copy(String subtopology, int partition, boolean isActive) {
    String task() {
      return subtopology + "_" + partition;
    }
  }

  private final SimulatedCluster cluster;
  private final EventScheduler scheduler;
  private final List<Member> members = new ArrayList<>();
  private int membersMade;
  private int successfulHeartbeats;
  private boolean isWindingDown;

  StreamsGroupWorkload(SimulatedCluster cluster) {
    this.cluster = cluster;
    scheduler = cluster.scheduler;
    new Member("first", "static").heartbeat();
    new Member("second", null).heartbeat();
    new Member("second", null).heartbeat();
  }

  private static StreamsGroupHeartbeatRequest.Topology topology() {
    var changelog =
        new StreamsGroupHeartbeatRequest.TopicInfo()
            .name("counts-changelog")
            .replicationFactor((short) 1);
    return new StreamsGroupHeartbeatRequest.Topology()
        .subtopologies(
            List.of(
                new StreamsGroupHeartbeatRequest.Subtopology()
                    .subtopologyId(STATEFUL)
                    .sourceTopics(List.of(SimulatedCluster.TOPIC))
                    .stateChangelogTopics(List.of(changelog)),
                new StreamsGroupHeartbeatRequest.Subtopology()
                    .subtopologyId(STATELESS)
                    .sourceTopics(List.of(TransactionWorkload.TOPIC))));
  }

  private final class Member {
    private final String id = "thread-" + membersMade++;
    private final String process;
    private final String instanceId;
    private final Set<Copy> owned = new LinkedHashSet<>();
    private List<Copy> assigned = List.of();
    private int epoch;
    private long sessionEndMs;

    Member(String process, String instanceId) {
      this.process = process;
      this.instanceId = instanceId;
      members.add(this);
    }

    void heartbeat() {
      if (scheduler.oneIn(2)) {
        owned.retainAll(assigned);
      }
      boolean stops = epoch > 0 && !isWindingDown && scheduler.oneIn(15);
      if (stops) {
        members.remove(this);
        cluster.later(300, () -> new Member(process, instanceId).heartbeat());
        dropAll(instanceId == null ? -1 : -2);
        if (scheduler.oneIn(6)) {
          return;
        }
      }
      int brokerId = cluster.anyLeaderOf(COORDINATOR);
      long sentMs = scheduler.nowMs();
      int leaderEpoch = coordinator().leaderEpoch();
      cluster.request(
          brokerId,
          ApiKey.STREAMS_GROUP_HEARTBEAT,
          request(),
          StreamsGroupHeartbeatResponse.class,
          response -> {
            if (stops) {
              return;
            }
            if (response != null) {
              boolean isCurrent =
                  coordinator().leader() == brokerId && coordinator().leaderEpoch() == leaderEpoch;
              onResponse(response, isCurrent ? sentMs + SESSION_TIMEOUT_MS : sessionEndMs);
            }
            cluster.later(300, this::heartbeat);
          });
    }

    private StreamsGroupHeartbeatRequest request() {
      var request =
          new StreamsGroupHeartbeatRequest()
              .groupId("counter")
              .memberId(id)
              .instanceId(instanceId)
              .memberEpoch(epoch)
              .activeTasks(ownedIds(true))
              .standbyTasks(ownedIds(false))
              .warmupTasks(List.of());
      return epoch == 0
          ? request.topology(topology()).processId(process).rebalanceTimeoutMs(1_000_000)
          : request;
    }

    private List<StreamsGroupHeartbeatRequest.TaskIds> ownedIds(boolean areActive) {
      return Stream.of(STATEFUL, STATELESS)
          .map(
              subtopology ->
                  new StreamsGroupHeartbeatRequest.TaskIds()
                      .subtopologyId(subtopology)
                      .partitions(
                          owned.stream()
                              .filter(
                                  copy ->
                                      copy.isActive() == areActive
                                          && copy.subtopology().equals(subtopology))
                              .map(Copy::partition)
                              .toList()))
          .filter(ids -> !ids.partitions().isEmpty())
          .toList();
    }

    private void dropAll(int nextEpoch) {
      owned.clear();
      assigned = List.of();
      epoch = nextEpoch;
    }

    private void onResponse(StreamsGroupHeartbeatResponse response, long nextSessionEndMs) {
      switch (response.errorCode()) {
        case NONE -> {
          successfulHeartbeats++;
          epoch = response.memberEpoch();
          sessionEndMs = nextSessionEndMs;
          if (response.activeTasks() != null) {
            assigned =
                Stream.concat(
                        copiesIn(response.activeTasks(), true),
                        copiesIn(response.standbyTasks(), false))
                    .toList();
            owned.addAll(assigned);
          }
          checkOwners();
        }
        case FENCED_MEMBER_EPOCH, FENCED_INSTANCE_ID, UNKNOWN_MEMBER_ID, GROUP_ID_NOT_FOUND ->
            dropAll(0);
        case NOT_COORDINATOR,
            COORDINATOR_NOT_AVAILABLE,
            COORDINATOR_LOAD_IN_PROGRESS,
            UNRELEASED_INSTANCE_ID -> {}
        default ->
            throw new AssertionError(
                "A heartbeat got " + response.errorCode() + ": " + response.errorMessage());
      }
    }

    Stream<Copy> reliedOn() {
      return scheduler.nowMs() < sessionEndMs ? owned.stream() : Stream.empty();
    }

    @Override
    public String toString() {
      return "%s of the %s process at epoch %d with %s".formatted(id, process, epoch, owned);
    }
  }

  private static Stream<Copy> copiesIn(
      List<StreamsGroupHeartbeatResponse.TaskIds> tasks, boolean areActive) {
    return tasks.stream()
        .flatMap(
            ids ->
                ids.partitions().stream()
                    .map(index -> new Copy(ids.subtopologyId(), index, areActive)));
  }

  private LeaderAndIsr coordinator() {
    return cluster
        .storedMetadata()
        .partition(COORDINATOR.topic(), COORDINATOR.partition())
        .leaderAndIsr();
  }

  private Stream<Copy> allCopies() {
    return members.stream().flatMap(Member::reliedOn);
  }

  private void checkOwners() {
    assertThat(allCopies().filter(Copy::isActive))
        .as("the active tasks of %s", members)
        .doesNotHaveDuplicates();
    assertThat(
            members.stream()
                .flatMap(
                    member ->
                        member
                            .reliedOn()
                            .map(copy -> copy.task() + " in " + member.process)
                            .distinct()))
        .as("the processes' tasks of %s", members)
        .doesNotHaveDuplicates();
  }

  @Override
  public int progress() {
    return successfulHeartbeats;
  }

  @Override
  public void windDown() {
    isWindingDown = true;
  }

  /** Every task has to be active, and each stateful one has to have its standby. */
  @Override
  public boolean isSettled() {
    return allCopies().filter(Copy::isActive).count() == 2 * SimulatedCluster.PARTITIONS
        && allCopies().filter(copy -> !copy.isActive()).count() == SimulatedCluster.PARTITIONS
        && members.stream()
            .allMatch(
                member ->
                    member.epoch == members.get(0).epoch
                        && member.owned.equals(Set.copyOf(member.assigned)));
  }

  @Override
  public String toString() {
    return "a streams group with " + members;
  }
}
