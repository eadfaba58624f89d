/**
 * Puts a broker together from its parts, and takes it apart again.
 *
 * <p>Thread: the one that starts or stops the broker.
 *
 * <p>May import: coordinator, coordinator.group, coordinator.membership, coordinator.record, log,
 * log.file, log.segment, log.state, log.store, metadata, metadata.access, metadata.admin,
 * metadata.cluster, metadata.controller, metadata.layout, metadata.settings, metadata.store,
 * metadata.zookeeper, platform, protocol, protocol.compression, protocol.message, protocol.peer,
 * protocol.record, protocol.wire, replica, replica.follow, replica.read, replica.upkeep,
 * server.access, server.api, server.api.cluster, server.api.config, server.api.fetch,
 * server.api.group, server.api.produce, server.api.security, server.api.storage, server.api.topic,
 * server.api.transaction, server.desk, server.http, server.logging, server.network,
 * server.security, server.security.tls, server.settings, server.traffic.
 */
@NullMarked
package dev.odradek.server.broker;

import org.jspecify.annotations.NullMarked;
