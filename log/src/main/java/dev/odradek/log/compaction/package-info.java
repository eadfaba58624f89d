/**
 * Keeps only the latest record of each key: one reading finds what is superseded, and a second
 * leaves it out.
 *
 * <p>Thread: a cleaner's, for as long as it has the log's turn at upkeep. Nothing is held between
 * passes.
 *
 * <p>May import: platform, protocol.compression, protocol.record, log, log.segment, log.state.
 */
@NullMarked
package dev.odradek.log.compaction;

import org.jspecify.annotations.NullMarked;
