/**
 * The APIs of consumer groups and their offsets.
 *
 * <p>Thread: the connection's event loop. What is passed to the coordinator runs under the lock of
 * the group's shard.
 *
 * <p>May import: platform, protocol, protocol.wire, protocol.message, metadata, metadata.admin,
 * metadata.cluster, coordinator, coordinator.group, server.api, server.api.topic,
 * coordinator.transaction, protocol.record, replica, server.api.transaction.
 */
@NullMarked
package dev.odradek.server.api.group;

import org.jspecify.annotations.NullMarked;
