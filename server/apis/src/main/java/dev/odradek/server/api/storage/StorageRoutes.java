package dev.odradek.server.api.storage;

import dev.odradek.protocol.message.ApiKey;
import dev.odradek.replica.ReplicaManager;
import dev.odradek.replica.maintenance.ReplicaAlterLogDirs;
import dev.odradek.server.api.HandlerDependencies;
import dev.odradek.server.api.MetadataBarrier;
import dev.odradek.server.request.Route;
import java.util.List;

/** The routes of the APIs for log directories, and of DeleteRecords. */
public final class StorageRoutes {
  private StorageRoutes() {}

  public static List<Route<?>> of(HandlerDependencies broker, ReplicaAlterLogDirs alterLogDirs) {
    MetadataBarrier barrier = broker.barrier();
    ReplicaManager replicas = broker.replicas();
    return List.of(
        barrier.always(ApiKey.DELETE_RECORDS, new DeleteRecordsHandler(replicas, broker.workers())),
        barrier.always(
            ApiKey.DESCRIBE_LOG_DIRS,
            new DescribeLogDirsHandler(replicas, alterLogDirs, broker.workers())),
        barrier.always(
            ApiKey.ALTER_REPLICA_LOG_DIRS, new AlterReplicaLogDirsHandler(replicas, alterLogDirs)));
  }
}
