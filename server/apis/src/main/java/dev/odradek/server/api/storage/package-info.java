/**
 * The APIs that look at and change what a broker has on disk.
 *
 * <p>Thread: the connection's event loop, or a worker for what waits for the disk.
 *
 * <p>May import: log, log.state, log.store, metadata.access, metadata.admin, metadata.cluster,
 * platform, protocol, protocol.message, protocol.wire, replica, replica.upkeep, server.api.
 */
@NullMarked
package dev.odradek.server.api.storage;

import org.jspecify.annotations.NullMarked;
