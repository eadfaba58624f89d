package dev.odradek.server.broker;

import dev.odradek.coordinator.GroupCoordinator;
import dev.odradek.coordinator.TransactionCoordinator;
import dev.odradek.metadata.Cluster;
import dev.odradek.metadata.admin.ProducerIdManager;
import dev.odradek.replica.ReplicaManager;
import dev.odradek.server.api.share.ShareService;
import dev.odradek.server.api.topic.AutoTopicCreation;

/**
 * The components of a running broker, for code that inspects or controls it without a request, such
 * as the testkit.
 *
 * @param expireNow removes at once the records, producers and transactional ids that are past their
 *     retention
 */
public record BrokerComponents(
    Cluster cluster,
    ReplicaManager replicas,
    GroupCoordinator groups,
    TransactionCoordinator transactions,
    ShareService shares,
    ProducerIdManager producerIds,
    AutoTopicCreation autoTopicCreation,
    Runnable expireNow) {}
