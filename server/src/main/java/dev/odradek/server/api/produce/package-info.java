/**
 * The APIs that producers write with, and the one that describes them.
 *
 * <p>Thread: the connection's event loop, or a worker for batches that take long to inflate or
 * convert.
 *
 * <p>May import: platform, protocol, protocol.wire, protocol.message, protocol.record,
 * protocol.intake, log, log.state, metadata, metadata.admin, metadata.cluster, metadata.store,
 * replica, server.api, coordinator, coordinator.transaction, server.api.transaction.
 */
@NullMarked
package dev.odradek.server.api.produce;

import org.jspecify.annotations.NullMarked;
