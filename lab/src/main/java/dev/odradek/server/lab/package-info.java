/**
 * Runs a cluster for a test, which can break it, hurry it and look inside.
 *
 * <p>Thread: any but the brokers' own. Calls block, and those that change the cluster take turns.
 *
 * <p>May import: coordinator, coordinator.group, coordinator.membership, coordinator.transaction,
 * log, log.segment, metadata, metadata.admin, metadata.cluster, metadata.controller,
 * metadata.layout, metadata.settings, metadata.store, platform, protocol, protocol.message,
 * protocol.record, replica, replica.upkeep, server, server.api, server.api.topic, server.lab.fault,
 * server.lab.rule, server.settings.
 */
@NullMarked
package dev.odradek.server.lab;

import org.jspecify.annotations.NullMarked;
