/**
 * The chores that keep a broker's logs in shape: retention, compaction, idle producers, failed
 * folders and moves.
 *
 * <p>Thread: each chore has a thread of its own while it runs. None touches an event loop.
 *
 * <p>May import: log, log.compaction, log.segment, log.store, metadata.cluster, platform, protocol,
 * replica.
 */
@NullMarked
package dev.odradek.replica.maintenance;

import org.jspecify.annotations.NullMarked;
