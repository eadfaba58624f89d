/**
 * Counts requests, and keeps the latest connections and failures for the console. Every request
 * passes through here, so only a failed one takes a lock.
 *
 * <p>Thread: a connection's event loop writes, and any thread reads.
 */
@NullMarked
package dev.odradek.server.metrics;

import org.jspecify.annotations.NullMarked;
