/**
 * Runs the groups and transactions whose partitions of the internal topics this broker leads: loads
 * them, stores what they decide, and keeps their timers.
 *
 * <p>Thread: any. All that one partition holds shares one lock, and replies are sent after it is
 * released.
 *
 * <p>May import: platform, protocol, protocol.message, protocol.wire, protocol.record, metadata,
 * metadata.cluster, coordinator.group, coordinator.record, coordinator.transaction.
 */
@NullMarked
package dev.odradek.coordinator;

import org.jspecify.annotations.NullMarked;
