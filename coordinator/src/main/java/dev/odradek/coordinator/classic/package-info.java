/**
 * The classic rebalance protocol, in which all members join each generation and their leader
 * computes the assignment. It has no clock, lock or I/O.
 *
 * <p>Thread: whichever holds the lock of the group's shard. Never block it.
 */
@NullMarked
package dev.odradek.coordinator.classic;

import org.jspecify.annotations.NullMarked;
