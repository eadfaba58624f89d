package dev.odradek.server.jmx;

import dev.odradek.coordinator.GroupCoordinator;
import dev.odradek.replica.ReplicaManager;
import dev.odradek.replica.maintenance.LogTaskScheduler;
import dev.odradek.server.api.BrokerTopicMetrics;
import dev.odradek.server.api.StateChangeLogger;
import dev.odradek.server.api.share.ShareService;
import dev.odradek.server.config.BrokerConfig;
import dev.odradek.server.network.SocketServer;
import dev.odradek.server.quota.ClientQuotaManager;

/** The components of a serving broker that its beans read. */
public record BeanSources(
    BrokerConfig config,
    ReplicaManager replicas,
    BrokerTopicMetrics topicMetrics,
    StateChangeLogger stateChangeLogger,
    GroupCoordinator groups,
    ShareService shares,
    LogTaskScheduler logTasks,
    ClientQuotaManager quotas,
    SocketServer socketServer,
    long heapBytes) {}
