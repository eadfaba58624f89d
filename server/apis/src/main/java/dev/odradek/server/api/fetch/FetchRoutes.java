package dev.odradek.server.api.fetch;

import static dev.odradek.server.config.BrokerConfigKeys.FETCH_MAX_BYTES;
import static dev.odradek.server.config.BrokerConfigKeys.MAX_INCREMENTAL_FETCH_SESSION_CACHE_SLOTS;

import dev.odradek.protocol.message.ApiKey;
import dev.odradek.replica.ReplicaManager;
import dev.odradek.replica.read.DownConverter;
import dev.odradek.server.api.BrokerTopicMetrics;
import dev.odradek.server.api.HandlerDependencies;
import dev.odradek.server.api.MetadataBarrier;
import dev.odradek.server.request.Route;
import java.util.List;

/** The routes of the APIs that read records and look up offsets. */
public final class FetchRoutes {
  private FetchRoutes() {}

  public static List<Route<?>> of(HandlerDependencies broker, BrokerTopicMetrics topicMetrics) {
    MetadataBarrier barrier = broker.barrier();
    ReplicaManager replicas = broker.replicas();
    var sessions =
        new FetchSessionCache(
            broker.config().get(MAX_INCREMENTAL_FETCH_SESSION_CACHE_SLOTS), broker.clock());
    var resetGuard = new OffsetResetGuard(broker.cluster(), replicas, broker.clock());
    var fetch =
        new FetchHandler(
            broker.cluster(),
            replicas,
            broker.advertisedEndpoints(),
            sessions,
            resetGuard,
            new OldClientFetches(new DownConverter(replicas), broker.clock(), broker.workers()),
            topicMetrics,
            broker.config().get(FETCH_MAX_BYTES),
            broker.clock());
    var listOffsets = new ListOffsetsHandler(replicas, broker.workers());
    return List.of(
        barrier.when(ApiKey.FETCH, fetch::seemsMisdirected, fetch),
        barrier.when(ApiKey.LIST_OFFSETS, listOffsets::seemsMisdirected, listOffsets),
        barrier.always(
            ApiKey.OFFSET_FOR_LEADER_EPOCH, new OffsetForLeaderEpochHandler(replicas, resetGuard)));
  }
}
