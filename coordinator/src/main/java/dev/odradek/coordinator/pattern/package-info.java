/**
 * Compiles and matches the regular expressions that clients send, within limits.
 *
 * <p>Thread: any.
 */
@NullMarked
package dev.odradek.coordinator.pattern;

import org.jspecify.annotations.NullMarked;
