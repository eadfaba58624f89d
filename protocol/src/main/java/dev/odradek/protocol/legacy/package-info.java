/**
 * Converts from and to message formats v0 and v1, which clients older than 0.11 use. The log never
 * stores them.
 *
 * <p>Thread: a reader or writer belongs to one thread at a time.
 */
@NullMarked
package dev.odradek.protocol.legacy;

import org.jspecify.annotations.NullMarked;
