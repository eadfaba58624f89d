package dev.odradek.server.console.query;

import static java.util.Objects.requireNonNull;

import dev.odradek.protocol.TopicPartition;
import dev.odradek.replica.Partition;
import dev.odradek.replica.ReplicaManager;
import dev.odradek.server.http.HttpApiException;

/** Finds the partitions that this broker leads. */
public record LocalLeaders(ReplicaManager replicas) {
  /** Returns the partition, or throws {@link HttpApiException} if this broker does not lead it. */
  Partition get(String topic, int index) {
    var name = new TopicPartition(topic, index);
    Partition partition = replicas.find(name);
    ProtocolDescriptions.throwIfError(
        partition == null
            ? replicas.errorForMissing(name)
            : partition.checkLeader(Partition.ANY_EPOCH),
        null);
    return requireNonNull(partition);
  }
}
