package dev.odradek.bench;

import dev.odradek.protocol.Uuid;
import dev.odradek.protocol.message.ApiKey;
import dev.odradek.protocol.message.ConsumerGroupHeartbeatRequest;
import dev.odradek.protocol.message.ConsumerGroupHeartbeatResponse;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/**
 * Members of a KIP-848 consumer group, each on its own connection. Like stock consumers, they
 * heartbeat at the interval that they are given, and acknowledge a new assignment at once. They
 * fetch nothing, which leaves the machine's cores to the broker.
 */
final class SimulatedConsumerGroup implements AutoCloseable {
  static final String GROUP = "crowd";
  private static final int VERSION = 1;
  private static final long TIMEOUT_NS = 300_000_000_000L;

  private static final class Member {
    final BlockingConnection connection;
    ConsumerGroupHeartbeatRequest next;
    long dueNs = System.nanoTime();
    List<Integer> partitions = List.of();

    Member(BlockingConnection connection, ConsumerGroupHeartbeatRequest join) {
      this.connection = connection;
      next = join;
    }

    void receiveResponse() throws IOException {
      var response =
          (ConsumerGroupHeartbeatResponse)
              connection.receive(ApiKey.CONSUMER_GROUP_HEARTBEAT, VERSION);
      BlockingConnection.check(response.errorCode(), "A heartbeat");
      next =
          new ConsumerGroupHeartbeatRequest()
              .groupId(GROUP)
              .memberId(next.memberId())
              .memberEpoch(response.memberEpoch());
      var assignment = response.assignment();
      dueNs =
          System.nanoTime()
              + (assignment == null ? response.heartbeatIntervalMs() * 1_000_000L : 0);
      if (assignment != null) {
        partitions =
            assignment.topicPartitions().stream()
                .flatMap(topic -> topic.partitions().stream())
                .toList();
        next.topicPartitions(
            assignment.topicPartitions().stream()
                .map(
                    topic ->
                        new ConsumerGroupHeartbeatRequest.TopicPartitions()
                            .topicId(topic.topicId())
                            .partitions(topic.partitions()))
                .toList());
      }
    }
  }

  private final List<Member> members = new ArrayList<>();

  SimulatedConsumerGroup(int port, String topic, int size) throws IOException {
    while (members.size() < size) {
      members.add(
          new Member(
              new BlockingConnection(port),
              new ConsumerGroupHeartbeatRequest()
                  .groupId(GROUP)
                  .memberId(Uuid.random().toString())
                  .rebalanceTimeoutMs(300_000)
                  .subscribedTopicNames(List.of(topic))
                  .topicPartitions(List.of())));
    }
  }

  /** Returns when every partition has an owner, and every member as many as the others. */
  void awaitBalanced(int partitions) throws IOException, InterruptedException {
    long startNs = System.nanoTime();
    while (members.stream()
            .anyMatch(member -> member.partitions.size() != partitions / members.size())
        || members.stream().flatMap(member -> member.partitions.stream()).distinct().count()
            < partitions) {
      long nowNs = System.nanoTime();
      if (nowNs - startNs > TIMEOUT_NS) {
        throw new IOException("The group never settled.");
      }
      List<Member> due = members.stream().filter(member -> member.dueNs - nowNs <= 0).toList();
      for (Member member : due) {
        member.connection.send(
            BlockingConnection.frame(ApiKey.CONSUMER_GROUP_HEARTBEAT, VERSION, member.next));
      }
      for (Member member : due) {
        member.receiveResponse();
      }
      Thread.sleep(1);
    }
  }

  @Override
  public void close() throws IOException {
    for (Member member : members) {
      member.connection.close();
    }
  }
}
