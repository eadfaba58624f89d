/**
 * Server-side assignment (KIP-848), for any type of group. An assignor computes the members'
 * targets, and the reconciler moves each member towards its own.
 *
 * <p>Thread: any for an assignor, which is a pure function. A reconciler belongs to one group, and
 * is used under the lock of that group's shard.
 */
@NullMarked
package dev.odradek.coordinator.assign;

import org.jspecify.annotations.NullMarked;
