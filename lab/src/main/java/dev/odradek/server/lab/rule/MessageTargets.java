package dev.odradek.server.lab.rule;

import static dev.odradek.protocol.ErrorCode.NONE;
import static java.util.Objects.requireNonNullElse;

import dev.odradek.metadata.cluster.ClusterSnapshot;
import dev.odradek.metadata.cluster.Topic;
import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.TopicPartition;
import dev.odradek.protocol.Uuid;
import dev.odradek.protocol.message.FindCoordinatorRequest;
import dev.odradek.protocol.wire.Message;
import dev.odradek.protocol.wire.MessageVisitor;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The groups, topics and partitions that a request or a response names, and its first error. */
final class MessageTargets implements MessageVisitor {
  /** The partition index that stands for the topic itself. */
  static final int WHOLE_TOPIC = -1;

  private static final byte GROUP_KEY_TYPE = 0;

  private final Supplier<ClusterSnapshot> cluster;
  final List<String> groups = new ArrayList<>(0);

  /** Each topic, as a {@link #WHOLE_TOPIC} entry, followed by its partitions. */
  final List<TopicPartition> partitions = new ArrayList<>(0);

  ErrorCode error = NONE;

  /** The last topic or partition that was named before the first error. */
  @Nullable TopicPartition failedPartition;

  private String topic = "";

  MessageTargets(Message message, Supplier<ClusterSnapshot> cluster) {
    this.cluster = cluster;
    message.accept(this);
    if (message instanceof FindCoordinatorRequest find && find.keyType() == GROUP_KEY_TYPE) {
      group(find.key());
      groups.addAll(find.coordinatorKeys());
    }
  }

  /** Returns a topic's name. Depending on its version, a message has either the name or the id. */
  static String nameOf(@Nullable String name, Uuid id, ClusterSnapshot cluster) {
    Topic known = cluster.topic(id);
    return known != null ? known.name() : requireNonNullElse(name, "");
  }

  @Override
  public void topic(@Nullable String name) {
    topic = requireNonNullElse(name, "");
    if (!topic.isEmpty()) {
      partition(WHOLE_TOPIC);
    }
  }

  @Override
  public void topicId(Uuid id) {
    if (!id.equals(Uuid.ZERO)) {
      topic(nameOf(topic, id, cluster.get()));
    }
  }

  @Override
  public void partition(int index) {
    partitions.add(new TopicPartition(topic, index));
  }

  @Override
  public void group(String id) {
    if (!id.isEmpty()) {
      groups.add(id);
    }
  }

  @Override
  public void error(ErrorCode next) {
    if (error == NONE && next != NONE) {
      error = next;
      failedPartition = partitions.isEmpty() ? null : partitions.get(partitions.size() - 1);
    }
  }
}
