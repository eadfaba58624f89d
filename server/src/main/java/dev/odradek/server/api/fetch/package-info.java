/**
 * The APIs that consumers read records and find offsets with.
 *
 * <p>Thread: the connection's event loop, or a worker for lookups that read records. Sessions are
 * shared, and locked.
 *
 * <p>May import: log.segment, platform, protocol, protocol.wire, protocol.message, log, log.state,
 * metadata, metadata.admin, metadata.cluster, replica, replica.read, server.api.
 */
@NullMarked
package dev.odradek.server.api.fetch;

import org.jspecify.annotations.NullMarked;
