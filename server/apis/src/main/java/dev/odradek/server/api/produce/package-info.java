/**
 * The APIs that producers write with, and the one that describes them.
 *
 * <p>Thread: the connection's event loop, or a worker for batches that take long to inflate or
 * convert.
 *
 * <p>May import: coordinator, coordinator.transaction, log, log.state, metadata, metadata.access,
 * metadata.admin, metadata.cluster, metadata.store, platform, protocol, protocol.intake,
 * protocol.message, protocol.record, protocol.wire, replica, server.access, server.api,
 * server.api.transaction.
 */
@NullMarked
package dev.odradek.server.api.produce;

import org.jspecify.annotations.NullMarked;
