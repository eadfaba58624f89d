/**
 * The APIs of transactions, and what brokers ask of each other for them.
 *
 * <p>Thread: the connection's event loop at first. After a wait, a thread of the transaction
 * coordinator, or the loop of a connection to a peer.
 *
 * <p>May import: coordinator, coordinator.pattern, coordinator.transaction, log, metadata,
 * metadata.access, metadata.admin, metadata.cluster, platform, protocol, protocol.message,
 * protocol.peer, protocol.record, protocol.wire, replica, server.api, server.api.topic.
 */
@NullMarked
package dev.odradek.server.api.transaction;

import org.jspecify.annotations.NullMarked;
