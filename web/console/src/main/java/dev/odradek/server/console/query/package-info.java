/**
 * A broker's information desk: what it knows of its own logs, groups and clients, and its way to
 * ask the others the same. Whoever answers a question applies the asker's ACLs.
 *
 * <p>Thread: any that may wait, and so never an event loop.
 *
 * <p>May import: coordinator, coordinator.consumer, coordinator.group, coordinator.membership, log,
 * log.segment, log.store, metadata, metadata.access, metadata.admin, metadata.cluster, platform,
 * protocol, protocol.message, protocol.peer, protocol.record, protocol.wire, replica, replica.read,
 * server.access, server.api, server.json, server.logging, server.network, server.security,
 * server.settings, server.traffic.
 */
@NullMarked
package dev.odradek.server.console.query;

import org.jspecify.annotations.NullMarked;
