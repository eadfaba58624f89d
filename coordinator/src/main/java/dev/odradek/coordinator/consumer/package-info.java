/**
 * The consumer protocol of KIP-848, in which the coordinator computes the assignment and each
 * member reconciles with its target independently. It has no clock, lock or I/O.
 *
 * <p>Thread: whichever holds the lock of the group's shard. Never block it.
 */
@NullMarked
package dev.odradek.coordinator.consumer;

import org.jspecify.annotations.NullMarked;
