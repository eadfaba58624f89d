/**
 * Runs the groups and transactions whose partitions of the internal topics this broker leads: loads
 * them, stores what they decide, and keeps their timers.
 *
 * <p>Thread: any. All that one partition holds shares one lock, and replies are sent after it is
 * released.
 *
 * <p>May import: coordinator.group, coordinator.membership, coordinator.record,
 * coordinator.transaction, metadata, metadata.cluster, platform, protocol, protocol.message,
 * protocol.record, protocol.wire.
 */
@NullMarked
package dev.odradek.coordinator;

import org.jspecify.annotations.NullMarked;
