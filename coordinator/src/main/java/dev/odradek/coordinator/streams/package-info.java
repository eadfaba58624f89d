/**
 * The Streams rebalance protocol (KIP-1071), in which the coordinator knows an application's
 * topology and assigns its tasks.
 *
 * <p>Thread: a group is touched only under its shard's lock. Never block there.
 */
@NullMarked
package dev.odradek.coordinator.streams;

import org.jspecify.annotations.NullMarked;
