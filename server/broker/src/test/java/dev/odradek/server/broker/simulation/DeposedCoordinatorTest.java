package dev.odradek.server.broker.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.odradek.metadata.cluster.Topic;
import dev.odradek.protocol.message.ApiKey;
import dev.odradek.protocol.message.ConsumerGroupHeartbeatRequest;
import dev.odradek.protocol.message.ConsumerGroupHeartbeatResponse;
import dev.odradek.protocol.message.StreamsGroupHeartbeatRequest;
import dev.odradek.protocol.message.StreamsGroupHeartbeatResponse;
import dev.odradek.protocol.wire.Message;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A group's coordinator has been replaced, and has yet to hear of it. */
class DeposedCoordinatorTest {
  private final EventScheduler scheduler = new EventScheduler(1);
  private SimulatedCluster cluster;
  private int first;

  @BeforeEach
  void start() throws IOException {
    scheduler.hasNoLongDelays = true;
    cluster = new SimulatedCluster(scheduler);
    cluster.start();
    cluster.createInternal(Topic.CONSUMER_OFFSETS);
    scheduler.runFor(500);
    first = cluster.storedMetadata().partition(Topic.CONSUMER_OFFSETS, 0).leaderAndIsr().leader();
  }

  private <R> R send(ApiKey key, Message request, Class<R> type) {
    CompletableFuture<R> response =
        cluster.connect(scheduler.world, first).send(key, request, type::cast);
    cluster.await("a response", response::isDone);
    return response.join();
  }

  @Test
  void itGivesNoTasksToAMemberThatJoinsAgain() {
    var source =
        new StreamsGroupHeartbeatRequest.Subtopology()
            .subtopologyId("0")
            .sourceTopics(List.of(SimulatedCluster.TOPIC));
    var join =
        new StreamsGroupHeartbeatRequest()
            .groupId("counter")
            .memberId("thread")
            .processId("process")
            .rebalanceTimeoutMs(60_000)
            .topology(new StreamsGroupHeartbeatRequest.Topology().subtopologies(List.of(source)))
            .activeTasks(List.of())
            .standbyTasks(List.of())
            .warmupTasks(List.of());
    assertThat(
            send(ApiKey.STREAMS_GROUP_HEARTBEAT, join, StreamsGroupHeartbeatResponse.class)
                .activeTasks())
        .isNotEmpty();

    cluster.depose(Topic.CONSUMER_OFFSETS, 0);

    assertThat(
            send(ApiKey.STREAMS_GROUP_HEARTBEAT, join, StreamsGroupHeartbeatResponse.class)
                .activeTasks())
        .isNull();
  }

  @Test
  void itGivesNoPartitionsToAMemberThatJoinsAgain() {
    var join =
        new ConsumerGroupHeartbeatRequest()
            .groupId("members")
            .memberId("member")
            .rebalanceTimeoutMs(60_000)
            .subscribedTopicNames(List.of(SimulatedCluster.TOPIC))
            .topicPartitions(List.of());
    assertThat(
            send(ApiKey.CONSUMER_GROUP_HEARTBEAT, join, ConsumerGroupHeartbeatResponse.class)
                .assignment()
                .topicPartitions())
        .isNotEmpty();

    cluster.depose(Topic.CONSUMER_OFFSETS, 0);

    assertThat(
            send(ApiKey.CONSUMER_GROUP_HEARTBEAT, join, ConsumerGroupHeartbeatResponse.class)
                .assignment())
        .isNull();
  }
}
