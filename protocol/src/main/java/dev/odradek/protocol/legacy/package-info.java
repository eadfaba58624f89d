/**
 * Message formats v0 and v1, which clients older than 0.11 speak. The log never holds them.
 *
 * <p>Thread: a reader or writer belongs to one thread at a time.
 *
 * <p>May import: protocol.wire, protocol.compression, protocol.record.
 */
@NullMarked
package dev.odradek.protocol.legacy;

import org.jspecify.annotations.NullMarked;
