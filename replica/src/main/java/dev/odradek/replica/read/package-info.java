/**
 * Reads partitions for clients: records, with waiting if there are too few, and offsets.
 *
 * <p>Thread: a fetch stays on the event loop that started it. Looking up a time may inflate a
 * batch, so it belongs on a worker.
 *
 * <p>May import: platform, protocol, protocol.wire, log, log.segment, log.state, replica.
 */
@NullMarked
package dev.odradek.replica.read;

import org.jspecify.annotations.NullMarked;
