/**
 * One segment of a log: its file of batches, its indexes and its summary, and how they are
 * recovered and swapped.
 *
 * <p>Thread: one writer at a time, under the log's lock. Readers need no lock of their own.
 */
@NullMarked
package dev.odradek.log.segment;

import org.jspecify.annotations.NullMarked;
