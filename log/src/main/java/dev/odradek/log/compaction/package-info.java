/**
 * The log cleaner, which compacts a log to the latest record of each key. {@code LogCleaner} has
 * the design note.
 *
 * <p>Thread: a cleaner thread, while it holds the log's maintenance lock. Nothing is kept in memory
 * between passes.
 */
@NullMarked
package dev.odradek.log.compaction;

import org.jspecify.annotations.NullMarked;
