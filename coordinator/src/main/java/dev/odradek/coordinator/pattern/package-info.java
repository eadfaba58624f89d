/**
 * Compiles the regular expressions that clients send, within limits.
 *
 * <p>Thread: any.
 *
 * <p>May import: nothing else of Odradek.
 */
@NullMarked
package dev.odradek.coordinator.pattern;

import org.jspecify.annotations.NullMarked;
