/**
 * One partition's log: appending, reading, rolling, flushing, retention, truncation, log dir moves
 * and recovery. Start at {@code PartitionLog}.
 *
 * <p>Thread: any. Appends take the log's lock, reads use an immutable view, and everything else
 * runs in the background.
 */
@NullMarked
package dev.odradek.log;

import org.jspecify.annotations.NullMarked;
