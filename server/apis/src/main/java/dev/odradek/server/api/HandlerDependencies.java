package dev.odradek.server.api;

import dev.odradek.coordinator.GroupCoordinator;
import dev.odradek.coordinator.TransactionCoordinator;
import dev.odradek.metadata.Cluster;
import dev.odradek.platform.Clock;
import dev.odradek.replica.ReplicaManager;
import dev.odradek.server.config.BrokerConfig;
import dev.odradek.server.request.AdvertisedEndpoints;
import java.util.concurrent.Executor;

/**
 * The components of a broker from which each API package builds its handlers. A handler takes only
 * those that it uses, never this record.
 *
 * @param config the broker's config when it starts to serve. Handlers do not see later changes to
 *     it.
 * @param workers for work that would hold up an event loop
 */
public record HandlerDependencies(
    BrokerConfig config,
    Cluster cluster,
    MetadataBarrier barrier,
    AdvertisedEndpoints advertisedEndpoints,
    ReplicaManager replicas,
    GroupCoordinator groups,
    TransactionCoordinator transactions,
    Clock clock,
    Executor workers) {}
