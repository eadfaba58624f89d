/**
 * Decides who belongs to a share group, and which partitions each member fetches from.
 *
 * <p>Thread: any, under the lock of the group's shard.
 */
@NullMarked
package dev.odradek.coordinator.share;

import org.jspecify.annotations.NullMarked;
