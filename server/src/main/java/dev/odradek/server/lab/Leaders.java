package dev.odradek.server.lab;

import static dev.odradek.platform.UserText.quote;
import static dev.odradek.protocol.ErrorCode.NONE;
import static java.util.Objects.requireNonNull;

import dev.odradek.metadata.admin.PartitionAdmin;
import dev.odradek.metadata.cluster.Leadership;
import dev.odradek.metadata.cluster.Placement;
import dev.odradek.metadata.cluster.Topic;
import dev.odradek.protocol.TopicPartition;
import dev.odradek.replica.Partition;
import dev.odradek.server.Insides;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Finds and moves the leaders of partitions, and so the coordinators too. */
public final class Leaders {
  private static final Duration ROLL_CALL_WAIT = Duration.ofSeconds(2);

  private final Nodes nodes;
  private final Patience patience;

  Leaders(Nodes nodes, Patience patience) {
    this.nodes = nodes;
    this.patience = patience;
  }

  public TopicPartition homeOfGroup(String groupId) {
    return home(Topic.CONSUMER_OFFSETS, groupId);
  }

  public TopicPartition homeOfTransaction(String transactionalId) {
    return home(Topic.TRANSACTION_STATE, transactionalId);
  }

  private TopicPartition home(String topic, String key) {
    return new TopicPartition(topic, topic(topic).homeOf(key).index());
  }

  Topic topic(String name) {
    Topic topic = nodes.snapshot().topic(requireNonNull(name));
    if (topic == null) {
      throw new UnavailableException(
          "There is no topic %s, only %s"
              .formatted(
                  quote(name),
                  nodes.snapshot().topics().keySet().stream()
                      .filter(each -> !Topic.isInternal(each))
                      .sorted()
                      .limit(Report.MAX_LINES)
                      .toList()));
    }
    return topic;
  }

  List<TopicPartition> partitionsOf(String name) {
    return topic(name).partitions().stream()
        .map(each -> new TopicPartition(name, each.index()))
        .toList();
  }

  Placement placement(TopicPartition name) {
    Topic topic = topic(name.topic());
    Placement placement = topic.partition(name.partition());
    if (placement == null) {
      throw new IllegalArgumentException(
          "There is no partition %d of %s. It has %d, from 0."
              .formatted(name.partition(), name.topic(), topic.partitions().size()));
    }
    return placement;
  }

  public Node leaderOf(TopicPartition name) {
    Leadership leadership = placement(name).leadership();
    if (!leadership.hasLeader()) {
      throw new UnavailableException(
          name + " is offline because " + leadership.whyLeaderless().replaceFirst("\\.$", ""));
    }
    return nodes.get(leadership.leader());
  }

  Insides insidesOfLeader(TopicPartition name) {
    Node leader = leaderOf(name);
    Life life = leader.awake();
    if (life == null) {
      throw new UnavailableException("The leader of " + name + " is " + leader);
    }
    return life.insides;
  }

  /** The leader's replica, once it shows all that is committed. */
  Partition replica(TopicPartition name) {
    Partition partition = insidesOfLeader(name).replicas().find(name);
    if (partition == null || !partition.hasSettledHighWatermark()) {
      throw new UnavailableException(
          "The leader of " + name + " has yet to hear from its followers");
    }
    return partition;
  }

  /**
   * The broker becomes the preferred replica. If it has no replica, it takes the last one's place.
   */
  public void move(TopicPartition name, int brokerId) {
    Node target = nodes.get(brokerId);
    if (target.awake() == null) {
      throw new IllegalStateException("Cannot move %s to %s.".formatted(name, target));
    }
    List<Integer> before = placement(name).target();
    List<Integer> after =
        Stream.concat(Stream.of(brokerId), before.stream())
            .distinct()
            .limit(before.size())
            .toList();
    nodes.change(
        () ->
            admin()
                .move(Map.of(name, Optional.of(after)), false)
                .join()
                .values()
                .forEach(
                    refusal ->
                        refusal.ifPresent(
                            reason -> {
                              throw new IllegalStateException(reason.getMessage(), reason);
                            })));
    patience.await(
        "broker " + brokerId + " to lead " + name,
        () -> {
          nodes.change(() -> admin().elect(List.of(name), false).join());
          Placement now = placement(name);
          return now.isMoving() || now.leadership().leader() != brokerId
              ? Report.line(name, now) + "."
              : null;
        });
  }

  /**
   * A follower cleans only what it knows to be committed, and would hear of that when its fetch has
   * waited in vain.
   */
  void spreadCommits() {
    new Patience(patience.clock(), ROLL_CALL_WAIT)
        .linger(
            () -> {
              List<Partition> ahead =
                  nodes.awake().stream()
                      .flatMap(life -> life.insides.replicas().all().stream())
                      .filter(this::isAheadOfAFollower)
                      .toList();
              ahead.forEach(
                  each ->
                      each.assurance(each.leaderEpoch(), ROLL_CALL_WAIT.toMillis())
                          .whenStillLeading());
              return !ahead.isEmpty();
            });
  }

  private boolean isAheadOfAFollower(Partition partition) {
    Leadership leadership = partition.leadership();
    return leadership.hasLeader()
        && partition.checkLeader(leadership.epoch()) == NONE
        && leadership.isr().stream()
            .map(id -> nodes.get(id).following(nodes.get(leadership.leader()), partition.name()))
            .anyMatch(
                replica ->
                    replica != null
                        && replica.log().view().highWatermark()
                            < partition.log().view().highWatermark());
  }

  private PartitionAdmin admin() {
    return new PartitionAdmin(nodes.anyAwake().insides.cluster());
  }
}
