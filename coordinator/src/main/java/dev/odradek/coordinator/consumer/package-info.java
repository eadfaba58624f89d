/**
 * The consumer group protocol of KIP-848, in which the coordinator assigns and each member moves
 * towards its target by itself. It has no clock, lock or I/O.
 *
 * <p>Thread: whichever holds the lock of the group's offsets partition. Never block it.
 *
 * <p>May import: protocol, protocol.message, protocol.wire, metadata.cluster, coordinator.record,
 * coordinator.membership, coordinator.assign, coordinator.pattern.
 */
@NullMarked
package dev.odradek.coordinator.consumer;

import org.jspecify.annotations.NullMarked;
