/**
 * Copies partitions from their leaders, with the ordinary Fetch request.
 *
 * <p>Thread: a response is stored on its connection's event loop. What waits for the disk, such as
 * a truncation, has a thread of its own.
 *
 * <p>May import: platform, protocol, protocol.wire, protocol.message, protocol.peer,
 * protocol.record, log, log.state, metadata, metadata.cluster, replica.
 */
@NullMarked
package dev.odradek.replica.fetcher;

import org.jspecify.annotations.NullMarked;
