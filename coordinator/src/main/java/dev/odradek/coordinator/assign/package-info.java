/**
 * Shares partitions among the members of a group. Each assignor is a pure function.
 *
 * <p>Thread: any.
 *
 * <p>May import: protocol.
 */
@NullMarked
package dev.odradek.coordinator.assign;

import org.jspecify.annotations.NullMarked;
