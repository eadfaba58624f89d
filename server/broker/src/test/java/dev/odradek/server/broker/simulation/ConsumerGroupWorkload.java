package dev.odradek.server.broker.simulation;

import static dev.odradek.protocol.ErrorCode.FENCED_MEMBER_EPOCH;
import static dev.odradek.protocol.ErrorCode.GROUP_ID_NOT_FOUND;
import static dev.odradek.protocol.ErrorCode.NONE;
import static dev.odradek.protocol.ErrorCode.UNKNOWN_MEMBER_ID;
import static org.assertj.core.api.Assertions.assertThat;

import dev.odradek.coordinator.consumer.ConsumerHeartbeat;
import dev.odradek.metadata.cluster.Topic;
import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.TopicPartition;
import dev.odradek.protocol.Uuid;
import dev.odradek.protocol.message.ApiKey;
import dev.odradek.protocol.message.ConsumerGroupHeartbeatRequest;
import dev.odradek.protocol.message.ConsumerGroupHeartbeatResponse;
import dev.odradek.protocol.wire.Message;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Members of a KIP-848 consumer group that join and leave, and are slow to revoke partitions. Their
 * sessions never expire, so two of them must never own the same partition.
 */
final class ConsumerGroupWorkload implements Workload {
  private static final int COUNT = 3;

  private final SimulatedCluster cluster;
  private final Uuid topicId;
  private final List<Member> members = IntStream.range(0, COUNT).mapToObj(Member::new).toList();
  private int successfulHeartbeats;
  private boolean isWindingDown;

  ConsumerGroupWorkload(SimulatedCluster cluster) {
    this.cluster = cluster;
    topicId = cluster.storedMetadata().topicId(SimulatedCluster.TOPIC);
    members.forEach(Member::heartbeat);
  }

  private final class Member {
    private final int index;
    private int incarnation;
    private int leavesSent;
    private int epoch;
    private List<Integer> owned = List.of();
    private List<Integer> assigned = List.of();

    Member(int index) {
      this.index = index;
    }

    void heartbeat() {
      if (cluster.scheduler.oneIn(2)) {
        owned = owned.stream().filter(assigned::contains).toList();
      }
      if (epoch > 0 && !isWindingDown && cluster.scheduler.oneIn(12)) {
        dropAll(ConsumerHeartbeat.LEAVE_EPOCH);
      }
      if (isWindingDown && incarnation > 0) {
        leaveAs(index + "-" + leavesSent++ % incarnation);
      }
      var request =
          new ConsumerGroupHeartbeatRequest()
              .groupId("members")
              .memberId(index + "-" + incarnation)
              .memberEpoch(epoch)
              .rebalanceTimeoutMs(1_000_000)
              .subscribedTopicNames(List.of(SimulatedCluster.TOPIC))
              .topicPartitions(
                  epoch <= 0
                      ? List.of()
                      : List.of(
                          new ConsumerGroupHeartbeatRequest.TopicPartitions()
                              .topicId(topicId)
                              .partitions(owned)));
      cluster.request(
          cluster.anyLeaderOf(new TopicPartition(Topic.CONSUMER_OFFSETS, 0)),
          ApiKey.CONSUMER_GROUP_HEARTBEAT,
          request,
          ConsumerGroupHeartbeatResponse.class,
          response -> {
            if (response != null) {
              onResponse(response);
            }
            cluster.later(200, this::heartbeat);
          });
    }

    private void dropAll(int nextEpoch) {
      owned = List.of();
      assigned = List.of();
      epoch = nextEpoch;
    }

    private void onResponse(ConsumerGroupHeartbeatResponse response) {
      ErrorCode error = response.errorCode();
      if (epoch == ConsumerHeartbeat.LEAVE_EPOCH) {
        if (error == NONE || error == UNKNOWN_MEMBER_ID) {
          incarnation++;
          epoch = ConsumerHeartbeat.JOIN_EPOCH;
        }
      } else if (error == FENCED_MEMBER_EPOCH
          || error == UNKNOWN_MEMBER_ID
          || error == GROUP_ID_NOT_FOUND) {
        dropAll(ConsumerHeartbeat.JOIN_EPOCH);
      } else if (error == NONE) {
        successfulHeartbeats++;
        epoch = response.memberEpoch();
        assigned =
            response.assignment().topicPartitions().stream()
                .flatMap(topic -> topic.partitions().stream())
                .toList();
        owned = Stream.concat(owned.stream(), assigned.stream()).distinct().toList();
        assertThat(allOwned()).as("what the members have").doesNotHaveDuplicates();
      }
    }
  }

  /**
   * Leaves again for an earlier member id. The group may still have it if its join arrived late, or
   * it left at a deposed coordinator.
   */
  private void leaveAs(String memberId) {
    cluster.request(
        cluster.anyLeaderOf(new TopicPartition(Topic.CONSUMER_OFFSETS, 0)),
        ApiKey.CONSUMER_GROUP_HEARTBEAT,
        new ConsumerGroupHeartbeatRequest()
            .groupId("members")
            .memberId(memberId)
            .memberEpoch(ConsumerHeartbeat.LEAVE_EPOCH),
        Message.class,
        response -> {});
  }

  private List<Integer> allOwned() {
    return members.stream().flatMap(member -> member.owned.stream()).toList();
  }

  @Override
  public int progress() {
    return successfulHeartbeats;
  }

  @Override
  public void windDown() {
    isWindingDown = true;
  }

  @Override
  public boolean isSettled() {
    return allOwned().size() == SimulatedCluster.PARTITIONS
        && members.stream()
            .allMatch(
                member ->
                    member.epoch > 0
                        && member.epoch == members.get(0).epoch
                        && member.owned.size() <= 1);
  }

  @Override
  public String toString() {
    return "members with "
        + members.stream().map(member -> member.owned + " at " + member.epoch).toList();
  }
}
