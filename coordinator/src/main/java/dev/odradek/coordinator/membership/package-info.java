/**
 * What all types of group share: the operation in which a request runs, who sent it, and the
 * config.
 *
 * <p>Thread: whichever holds the lock of the group's shard. Never block it.
 */
@NullMarked
package dev.odradek.coordinator.membership;

import org.jspecify.annotations.NullMarked;
