package dev.odradek.server.simulation;

import static dev.odradek.protocol.ErrorCode.FENCED_MEMBER_EPOCH;
import static dev.odradek.protocol.ErrorCode.GROUP_ID_NOT_FOUND;
import static dev.odradek.protocol.ErrorCode.NONE;
import static dev.odradek.protocol.ErrorCode.UNKNOWN_MEMBER_ID;
import static org.assertj.core.api.Assertions.assertThat;

import dev.odradek.coordinator.consumer.Heartbeat;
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
 * Members of the consumer protocol that come and go, and are slow to let go of partitions. Their
 * sessions never end, so at no moment may two of them have the same partition.
 */
final class Members implements Workload {
  private static final int COUNT = 3;

  private final Site site;
  private final Uuid topicId;
  private final List<Member> members = IntStream.range(0, COUNT).mapToObj(Member::new).toList();
  private int answers;
  private boolean isWindingDown;

  Members(Site site) {
    this.site = site;
    topicId = site.truth().idOf(Site.TOPIC);
    members.forEach(Member::beat);
  }

  private final class Member {
    private final int seat;
    private int life;
    private int farewells;
    private int epoch;
    private List<Integer> owned = List.of();
    private List<Integer> told = List.of();

    Member(int seat) {
      this.seat = seat;
    }

    void beat() {
      if (site.timeline.oneIn(2)) {
        owned = owned.stream().filter(told::contains).toList();
      }
      if (epoch > 0 && !isWindingDown && site.timeline.oneIn(12)) {
        dropAll(Heartbeat.LEAVE);
      }
      if (isWindingDown && life > 0) {
        endSessionOf(seat + "-" + farewells++ % life);
      }
      var request =
          new ConsumerGroupHeartbeatRequest()
              .groupId("members")
              .memberId(seat + "-" + life)
              .memberEpoch(epoch)
              .rebalanceTimeoutMs(1_000_000)
              .subscribedTopicNames(List.of(Site.TOPIC))
              .topicPartitions(
                  epoch <= 0
                      ? List.of()
                      : List.of(
                          new ConsumerGroupHeartbeatRequest.TopicPartitions()
                              .topicId(topicId)
                              .partitions(owned)));
      site.call(
          site.anyLeaderOf(new TopicPartition(Topic.CONSUMER_OFFSETS, 0)),
          ApiKey.CONSUMER_GROUP_HEARTBEAT,
          request,
          ConsumerGroupHeartbeatResponse.class,
          response -> {
            if (response != null) {
              hear(response);
            }
            site.later(200, this::beat);
          });
    }

    private void dropAll(int nextEpoch) {
      owned = List.of();
      told = List.of();
      epoch = nextEpoch;
    }

    private void hear(ConsumerGroupHeartbeatResponse response) {
      ErrorCode error = response.errorCode();
      if (epoch == Heartbeat.LEAVE) {
        if (error == NONE || error == UNKNOWN_MEMBER_ID) {
          life++;
          epoch = Heartbeat.JOIN;
        }
      } else if (error == FENCED_MEMBER_EPOCH
          || error == UNKNOWN_MEMBER_ID
          || error == GROUP_ID_NOT_FOUND) {
        dropAll(Heartbeat.JOIN);
      } else if (error == NONE) {
        answers++;
        epoch = response.memberEpoch();
        told =
            response.assignment().topicPartitions().stream()
                .flatMap(topic -> topic.partitions().stream())
                .toList();
        owned = Stream.concat(owned.stream(), told.stream()).distinct().toList();
        assertThat(allOwned()).as("what the members have").doesNotHaveDuplicates();
      }
    }
  }

  /**
   * One that has left may still be on the books: its join came late, or it left at a deposed
   * coordinator.
   */
  private void endSessionOf(String memberId) {
    site.call(
        site.anyLeaderOf(new TopicPartition(Topic.CONSUMER_OFFSETS, 0)),
        ApiKey.CONSUMER_GROUP_HEARTBEAT,
        new ConsumerGroupHeartbeatRequest()
            .groupId("members")
            .memberId(memberId)
            .memberEpoch(Heartbeat.LEAVE),
        Message.class,
        response -> {});
  }

  private List<Integer> allOwned() {
    return members.stream().flatMap(member -> member.owned.stream()).toList();
  }

  @Override
  public int progress() {
    return answers;
  }

  @Override
  public void windDown() {
    isWindingDown = true;
  }

  @Override
  public boolean isSettled() {
    return allOwned().size() == Site.PARTITIONS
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
