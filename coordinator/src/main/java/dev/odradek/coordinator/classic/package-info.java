/**
 * The classic group protocol, in which members join in rounds and their leader assigns. It has no
 * clock, lock or I/O.
 *
 * <p>Thread: whichever holds the lock of the group's offsets partition. Never block it.
 *
 * <p>May import: protocol, protocol.message, protocol.wire, coordinator.record,
 * coordinator.membership.
 */
@NullMarked
package dev.odradek.coordinator.classic;

import org.jspecify.annotations.NullMarked;
