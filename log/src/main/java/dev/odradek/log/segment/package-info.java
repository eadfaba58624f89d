/**
 * One segment: its file of batches, its two sparse indexes and its summary.
 *
 * <p>Thread: one writer at a time, under the log's lock. Readers need no lock of their own.
 *
 * <p>May import: platform, protocol.wire, protocol.record, log.file.
 */
@NullMarked
package dev.odradek.log.segment;

import org.jspecify.annotations.NullMarked;
