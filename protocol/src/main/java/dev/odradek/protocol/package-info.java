/**
 * The types that every layer shares: error codes, ids and partition names.
 *
 * <p>Thread: everything here is immutable.
 */
@NullMarked
package dev.odradek.protocol;

import org.jspecify.annotations.NullMarked;
