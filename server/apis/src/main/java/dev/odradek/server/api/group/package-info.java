/**
 * The APIs of consumer groups and their offsets.
 *
 * <p>Thread: the connection's event loop. What is passed to the coordinator runs under the lock of
 * the group's shard.
 *
 * <p>May import: coordinator, coordinator.consumer, coordinator.group, coordinator.membership,
 * coordinator.pattern, coordinator.transaction, metadata, metadata.access, metadata.admin,
 * metadata.cluster, platform, protocol, protocol.message, protocol.record, protocol.wire, replica,
 * server.access, server.api, server.api.topic, server.api.transaction.
 */
@NullMarked
package dev.odradek.server.api.group;

import org.jspecify.annotations.NullMarked;
