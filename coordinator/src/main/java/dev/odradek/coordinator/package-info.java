/**
 * Runs the groups whose partitions of {@code __consumer_offsets} this broker leads: loads them,
 * stores what they decide, and keeps their timers.
 *
 * <p>Thread: any. Each partition's groups share one lock, and replies are sent after it is
 * released.
 *
 * <p>May import: platform, protocol, protocol.message, protocol.wire, metadata, metadata.cluster,
 * coordinator.group, coordinator.record.
 */
@NullMarked
package dev.odradek.coordinator;

import org.jspecify.annotations.NullMarked;
