package dev.odradek.server.broker;

import dev.odradek.coordinator.GroupCoordinator;
import dev.odradek.coordinator.TransactionCoordinator;
import dev.odradek.metadata.Cluster;
import dev.odradek.metadata.admin.ProducerIdManager;
import dev.odradek.replica.ReplicaManager;
import dev.odradek.server.api.topic.AutoTopicCreation;

/**
 * The parts of a running broker, for those who look at it or steer it without a request.
 *
 * @param expireNow removes at once the records, producers and transactional ids that have been kept
 *     long enough
 */
public record BrokerComponents(
    Cluster cluster,
    ReplicaManager replicas,
    GroupCoordinator groups,
    TransactionCoordinator transactions,
    ProducerIdManager producerIds,
    AutoTopicCreation autoTopicCreation,
    Runnable expireNow) {}
