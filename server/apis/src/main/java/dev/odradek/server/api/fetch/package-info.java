/**
 * The APIs that consumers read records and find offsets with.
 *
 * <p>Thread: the connection's event loop, or a worker for lookups that read records. Sessions are
 * shared, and locked.
 *
 * <p>May import: log, log.segment, log.state, metadata, metadata.access, metadata.admin,
 * metadata.cluster, platform, protocol, protocol.message, protocol.wire, replica, replica.read,
 * server.api, server.traffic.
 */
@NullMarked
package dev.odradek.server.api.fetch;

import org.jspecify.annotations.NullMarked;
