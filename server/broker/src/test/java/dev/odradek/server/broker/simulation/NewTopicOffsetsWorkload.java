package dev.odradek.server.broker.simulation;

import static dev.odradek.protocol.ErrorCode.NONE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.odradek.metadata.cluster.Topic;
import dev.odradek.protocol.TopicPartition;
import dev.odradek.protocol.Uuid;
import dev.odradek.protocol.message.ApiKey;
import dev.odradek.protocol.message.CreateTopicsRequest;
import dev.odradek.protocol.message.OffsetCommitRequest;
import dev.odradek.protocol.message.OffsetCommitResponse;
import dev.odradek.protocol.message.OffsetFetchRequest;
import dev.odradek.protocol.message.OffsetFetchResponse;
import dev.odradek.protocol.wire.Message;
import java.util.ArrayList;
import java.util.List;

/**
 * Creates topics and commits an offset for each at once, while some brokers do not know the topic
 * yet. No topic is deleted, so every acknowledged offset has to remain.
 */
final class NewTopicOffsetsWorkload implements Workload {
  private static final String GROUP = "early-readers";
  private static final long OFFSET = 42;

  private final SimulatedCluster cluster;
  private final List<Uuid> committed = new ArrayList<>();
  private boolean isWindingDown;
  private boolean isChecked;

  NewTopicOffsetsWorkload(SimulatedCluster cluster) {
    this.cluster = cluster;
    create();
  }

  private int anyCoordinator() {
    return cluster.anyLeaderOf(new TopicPartition(Topic.CONSUMER_OFFSETS, 0));
  }

  private void create() {
    String name = "new-" + committed.size();
    Topic made = cluster.storedMetadata().topic(name);
    if (isWindingDown) {
      check();
    } else if (made != null) {
      commit(made.id());
    } else {
      var topic =
          new CreateTopicsRequest.CreatableTopic()
              .name(name)
              .numPartitions(1)
              .replicationFactor((short) 1);
      cluster.request(
          anyCoordinator(),
          ApiKey.CREATE_TOPICS,
          new CreateTopicsRequest().timeoutMs(0).topics(List.of(topic)),
          Message.class,
          response -> cluster.later(20, this::create));
    }
  }

  private void commit(Uuid topicId) {
    var offset = new OffsetCommitRequest.OffsetCommitRequestPartition().committedOffset(OFFSET);
    var topic =
        new OffsetCommitRequest.OffsetCommitRequestTopic()
            .topicId(topicId)
            .partitions(List.of(offset));
    cluster.request(
        anyCoordinator(),
        ApiKey.OFFSET_COMMIT,
        new OffsetCommitRequest().groupId(GROUP).topics(List.of(topic)),
        OffsetCommitResponse.class,
        response -> {
          if (response != null
              && response.topics().get(0).partitions().get(0).errorCode() == NONE) {
            committed.add(topicId);
          }
          cluster.later(200, this::create);
        });
  }

  private void check() {
    var all = new OffsetFetchRequest.OffsetFetchRequestGroup().groupId(GROUP).topics(null);
    cluster.request(
        anyCoordinator(),
        ApiKey.OFFSET_FETCH,
        new OffsetFetchRequest().groups(List.of(all)),
        OffsetFetchResponse.class,
        response -> {
          if (response == null || response.groups().get(0).errorCode() != NONE) {
            cluster.later(60, this::check);
            return;
          }
          assertThat(response.groups().get(0).topics())
              .filteredOn(topic -> topic.partitions().get(0).committedOffset() == OFFSET)
              .extracting(topic -> topic.topicId())
              .as("the topics that have an offset")
              .containsAll(committed);
          isChecked = true;
        });
  }

  @Override
  public int progress() {
    return committed.size();
  }

  @Override
  public void windDown() {
    isWindingDown = true;
  }

  @Override
  public boolean isSettled() {
    return isChecked;
  }

  @Override
  public String toString() {
    return "offsets of new topics";
  }
}
