package dev.odradek.server.api.share;

import dev.odradek.coordinator.GroupCoordinator;
import dev.odradek.coordinator.runtime.CoordinatorContext;
import dev.odradek.metadata.Cluster;
import dev.odradek.platform.Clock;
import dev.odradek.replica.ReplicaManager;
import dev.odradek.server.api.topic.AutoTopicCreation;
import dev.odradek.server.config.BrokerConfig;
import dev.odradek.server.request.InterBrokerConnectionPool;
import java.util.concurrent.Executor;
import java.util.function.Supplier;

/**
 * The parts of a broker that share groups use.
 *
 * @param coordinatorContext its clock is the one by which locks expire
 * @param connections opens a pool of connections to the other brokers
 */
public record ShareDependencies(
    Supplier<BrokerConfig> config,
    Cluster cluster,
    ReplicaManager replicas,
    GroupCoordinator groups,
    CoordinatorContext coordinatorContext,
    Supplier<AutoTopicCreation> topicCreation,
    Supplier<InterBrokerConnectionPool> connections,
    Clock clock,
    Executor workers) {}
