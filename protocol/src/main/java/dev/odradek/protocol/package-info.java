/**
 * The words that every layer shares: error codes, ids and partition names.
 *
 * <p>Thread: everything here is immutable.
 *
 * <p>May import: nothing else of Odradek.
 */
@NullMarked
package dev.odradek.protocol;

import org.jspecify.annotations.NullMarked;
