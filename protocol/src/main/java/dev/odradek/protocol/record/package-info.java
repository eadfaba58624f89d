/**
 * Record batches in format v2: viewing, checking, reading and building them.
 *
 * <p>Thread: a view, reader or builder belongs to one thread at a time.
 *
 * <p>May import: protocol, protocol.wire, protocol.compression.
 */
@NullMarked
package dev.odradek.protocol.record;

import org.jspecify.annotations.NullMarked;
