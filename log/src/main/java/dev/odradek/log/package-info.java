/**
 * One partition's log: appending, reading, rolling, syncing, retention, moving and recovery.
 *
 * <p>Thread: any. Appends take the log's lock; reads work on an immutable view; all else runs in
 * the background.
 *
 * <p>May import: platform, protocol, protocol.wire, protocol.record, log.file, log.segment,
 * log.state.
 */
@NullMarked
package dev.odradek.log;

import org.jspecify.annotations.NullMarked;
