/**
 * Decides what becomes of each transactional id: who may use it, and how its transaction begins and
 * ends. It has no clock, lock or I/O.
 *
 * <p>Thread: any; nothing here is changed once it is made.
 *
 * <p>May import: protocol, protocol.message, protocol.record, protocol.wire, coordinator.record.
 */
@NullMarked
package dev.odradek.coordinator.transaction;

import org.jspecify.annotations.NullMarked;
