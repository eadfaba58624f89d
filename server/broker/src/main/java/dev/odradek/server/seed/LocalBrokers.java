package dev.odradek.server.seed;

import dev.odradek.metadata.Cluster;
import dev.odradek.metadata.admin.TopicAdmin;
import dev.odradek.metadata.cluster.Topic;
import dev.odradek.platform.Futures;
import dev.odradek.protocol.TopicPartition;
import dev.odradek.replica.Partition;
import dev.odradek.replica.ReplicaManager;
import java.util.List;
import java.util.Objects;

/**
 * The brokers of this process. Seeds are appended straight to the partitions that they lead, so
 * seeding needs no credentials and passes no quota or fault rule.
 *
 * @param isWholeCluster false if other processes may run brokers of the same cluster
 */
public record LocalBrokers(List<Member> members, boolean isWholeCluster) {
  /** The parts of one broker that seeding uses. */
  public record Member(TopicAdmin admin, ReplicaManager replicas) {}

  TopicAdmin admin() {
    return members.get(0).admin;
  }

  Cluster cluster() {
    return admin().cluster();
  }

  /** Returns this process's replicas of a partition. */
  List<Partition> replicasOf(Topic topic, int index) {
    var name = new TopicPartition(topic.name(), index);
    return members.stream()
        .map(member -> member.replicas.find(name))
        .filter(Objects::nonNull)
        .filter(replica -> replica.topicId().equals(topic.id()))
        .toList();
  }

  /**
   * Returns true if all of the topic's replicas are in this process, and none ever had a record.
   */
  boolean isUnwritten(Topic topic) {
    return topic.partitions().stream()
        .allMatch(
            partition ->
                partition.replicas().size()
                    == replicasOf(topic, partition.index()).stream()
                        .filter(replica -> replica.log().view().logEndOffset() == 0)
                        .count());
  }

  /** Returns once each broker has applied the metadata that has been written so far. */
  void catchUp() {
    Futures.all(members.stream().map(member -> member.admin.cluster().catchUp()).toList()).join();
  }
}
