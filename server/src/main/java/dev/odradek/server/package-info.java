/**
 * Puts a broker together from its parts, and takes it apart again.
 *
 * <p>Thread: the one that starts or stops the broker.
 *
 * <p>May import: platform, protocol, protocol.compression, protocol.wire, protocol.message,
 * protocol.record, log, log.file, log.segment, log.store, metadata, metadata.admin,
 * metadata.cluster, metadata.controller, metadata.layout, metadata.settings, metadata.store,
 * replica, coordinator, coordinator.group, coordinator.record, server.api, server.api.config,
 * server.api.fetch, server.api.group, server.api.produce, server.api.topic, server.network,
 * server.settings, server.api.storage, replica.read, replica.upkeep, metadata.zookeeper,
 * protocol.peer, replica.follow, server.api.cluster, server.api.transaction.
 */
@NullMarked
package dev.odradek.server;

import org.jspecify.annotations.NullMarked;
