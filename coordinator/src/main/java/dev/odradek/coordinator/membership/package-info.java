/**
 * What the two group protocols share: the step in which an event happens, who sent it, and the
 * settings.
 *
 * <p>Thread: whichever holds the lock of the group's offsets partition. Never block it.
 *
 * <p>May import: coordinator.record, metadata.cluster, metadata.settings, platform, protocol,
 * protocol.message, protocol.record.
 */
@NullMarked
package dev.odradek.coordinator.membership;

import org.jspecify.annotations.NullMarked;
