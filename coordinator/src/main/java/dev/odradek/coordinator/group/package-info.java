/**
 * Decides who belongs to each consumer group and which offsets it has committed. It has no clock,
 * lock or I/O.
 *
 * <p>Thread: whichever holds the lock of the group's offsets partition. Never block it.
 *
 * <p>May import: protocol, protocol.message, protocol.wire, metadata.cluster, coordinator.record,
 * protocol.record.
 */
@NullMarked
package dev.odradek.coordinator.group;

import org.jspecify.annotations.NullMarked;
