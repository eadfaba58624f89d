/**
 * What a share group has been delivered from one partition: the window that the partition's leader
 * keeps, and the part of it that the share coordinator stores. Neither has a clock, a lock or I/O.
 *
 * <p>Thread: any, under the lock of the owner.
 */
@NullMarked
package dev.odradek.coordinator.delivery;

import org.jspecify.annotations.NullMarked;
