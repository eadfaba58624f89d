/**
 * Reads partitions for consumers and followers: records, with a wait if there are too few, and
 * offsets.
 *
 * <p>Thread: a fetch stays on the event loop that started it. Lookups by timestamp and
 * down-conversion may decompress batches, so they belong on a worker.
 */
@NullMarked
package dev.odradek.replica.read;

import org.jspecify.annotations.NullMarked;
