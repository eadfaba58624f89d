/**
 * Reads partitions for clients: records, with waiting if there are too few, and offsets.
 *
 * <p>Thread: a fetch stays on the event loop that started it. Looking up a time and converting may
 * inflate batches, so they belong on a worker.
 *
 * <p>May import: platform, protocol, protocol.wire, protocol.compression, protocol.record,
 * protocol.legacy, log, log.file, log.segment, log.state, replica.
 */
@NullMarked
package dev.odradek.replica.read;

import org.jspecify.annotations.NullMarked;
