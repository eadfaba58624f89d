/**
 * The APIs that producers write with.
 *
 * <p>Thread: the connection's event loop, or a worker for batches that take long to inflate.
 *
 * <p>May import: platform, protocol, protocol.wire, protocol.message, protocol.record, log,
 * metadata, metadata.admin, metadata.cluster, metadata.store, replica, server.api.
 */
@NullMarked
package dev.odradek.server.api.produce;

import org.jspecify.annotations.NullMarked;
