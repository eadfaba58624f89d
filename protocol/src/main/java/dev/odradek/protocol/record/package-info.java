/**
 * Views, validates, reads and builds record batches in format v2.
 *
 * <p>Thread: a view, reader or builder belongs to one thread at a time.
 */
@NullMarked
package dev.odradek.protocol.record;

import org.jspecify.annotations.NullMarked;
