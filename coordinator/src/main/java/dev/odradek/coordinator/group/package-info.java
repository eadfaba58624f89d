/**
 * A group as a whole: its offsets, its type, and the migration from one type to another. It has no
 * clock, lock or I/O.
 *
 * <p>Thread: whichever holds the lock of the group's shard. Never block it.
 */
@NullMarked
package dev.odradek.coordinator.group;

import org.jspecify.annotations.NullMarked;
