/**
 * The transaction state machine: which producer may use a transactional id, and how its
 * transactions begin and end. It has no clock, lock or I/O.
 *
 * <p>Thread: any, as everything here is immutable.
 */
@NullMarked
package dev.odradek.coordinator.transaction;

import org.jspecify.annotations.NullMarked;
