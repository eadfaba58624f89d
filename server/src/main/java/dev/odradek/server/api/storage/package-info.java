/**
 * The APIs that look at and change what a broker has on disk.
 *
 * <p>Thread: the connection's event loop, or a worker for what waits for the disk.
 *
 * <p>May import: platform, protocol, protocol.wire, protocol.message, log, log.state, log.store,
 * metadata.admin, metadata.cluster, replica, replica.upkeep, server.api.
 */
@NullMarked
package dev.odradek.server.api.storage;

import org.jspecify.annotations.NullMarked;
