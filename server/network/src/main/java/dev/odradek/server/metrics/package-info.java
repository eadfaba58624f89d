/**
 * Counts and remembers what clients ask of a broker. Every request passes here, so it takes no lock
 * unless it was refused.
 *
 * <p>Thread: a connection's event loop writes, and any thread reads.
 *
 * <p>May import: platform, protocol, protocol.message, protocol.wire, metadata, metadata.cluster,
 * replica.
 */
@NullMarked
package dev.odradek.server.metrics;

import org.jspecify.annotations.NullMarked;
