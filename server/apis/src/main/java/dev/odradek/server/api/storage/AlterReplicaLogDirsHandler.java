package dev.odradek.server.api.storage;

import static dev.odradek.metadata.security.AclOperation.ALTER;
import static dev.odradek.protocol.ErrorCode.CLUSTER_AUTHORIZATION_FAILED;
import static dev.odradek.protocol.ErrorCode.KAFKA_STORAGE_ERROR;
import static dev.odradek.protocol.ErrorCode.LOG_DIR_NOT_FOUND;
import static dev.odradek.protocol.ErrorCode.NONE;
import static dev.odradek.protocol.ErrorCode.REPLICA_NOT_AVAILABLE;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.odradek.log.store.LogDir;
import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.TopicPartition;
import dev.odradek.protocol.message.AlterReplicaLogDirsRequest;
import dev.odradek.protocol.message.AlterReplicaLogDirsResponse;
import dev.odradek.protocol.message.AlterReplicaLogDirsResponse.AlterReplicaLogDirPartitionResult;
import dev.odradek.protocol.message.AlterReplicaLogDirsResponse.AlterReplicaLogDirTopicResult;
import dev.odradek.replica.Partition;
import dev.odradek.replica.ReplicaManager;
import dev.odradek.replica.maintenance.ReplicaAlterLogDirs;
import dev.odradek.server.request.ApiHandler;
import dev.odradek.server.request.RequestContext;
import java.io.File;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * AlterReplicaLogDirs, v0-2. It responds once the log dir moves are queued. DescribeLogDirs shows
 * their progress.
 */
record AlterReplicaLogDirsHandler(ReplicaManager replicas, ReplicaAlterLogDirs alterLogDirs)
    implements ApiHandler<AlterReplicaLogDirsRequest> {
  @Override
  public CompletableFuture<AlterReplicaLogDirsResponse> handle(
      RequestContext context, AlterReplicaLogDirsRequest request) {
    boolean mayAlter = context.authorizeOnCluster(ALTER);
    List<AlterReplicaLogDirTopicResult> results = new ArrayList<>();
    for (var dir : request.dirs()) {
      LogDir target = findLogDir(dir.path());
      for (var topic : dir.topics()) {
        results.add(
            new AlterReplicaLogDirTopicResult()
                .topicName(topic.name())
                .partitions(
                    topic.partitions().stream()
                        .map(
                            index ->
                                new AlterReplicaLogDirPartitionResult()
                                    .partitionIndex(index)
                                    .errorCode(
                                        mayAlter
                                            ? move(new TopicPartition(topic.name(), index), target)
                                            : CLUSTER_AUTHORIZATION_FAILED))
                        .toList()));
      }
    }
    return completedFuture(new AlterReplicaLogDirsResponse().results(results));
  }

  private @Nullable LogDir findLogDir(String path) {
    return replicas.logDirs().stream()
        .filter(dir -> dir.path().toFile().equals(new File(path)))
        .findAny()
        .orElse(null);
  }

  private ErrorCode move(TopicPartition name, @Nullable LogDir target) {
    if (target == null) {
      return LOG_DIR_NOT_FOUND;
    }
    Partition partition = replicas.find(name);
    if (partition == null) {
      return replicas.errorForMissing(name) == KAFKA_STORAGE_ERROR
          ? KAFKA_STORAGE_ERROR
          : REPLICA_NOT_AVAILABLE;
    }
    if (target.isOffline()) {
      return KAFKA_STORAGE_ERROR;
    }
    alterLogDirs.request(partition, target);
    return NONE;
  }
}
