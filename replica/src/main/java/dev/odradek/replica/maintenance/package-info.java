/**
 * Schedules the maintenance of a broker's logs: retention, the cleaner, producer expiry, failed log
 * directories and log dir moves.
 *
 * <p>Thread: each task has a thread of its own while it runs. None runs on an event loop.
 */
@NullMarked
package dev.odradek.replica.maintenance;

import org.jspecify.annotations.NullMarked;
