/**
 * A group as a whole: its offsets, and its members under whichever protocol they use. It has no
 * clock, lock or I/O.
 *
 * <p>Thread: whichever holds the lock of the group's offsets partition. Never block it.
 *
 * <p>May import: protocol, protocol.message, metadata.cluster, coordinator.record,
 * coordinator.membership, coordinator.classic, coordinator.consumer.
 */
@NullMarked
package dev.odradek.coordinator.group;

import org.jspecify.annotations.NullMarked;
