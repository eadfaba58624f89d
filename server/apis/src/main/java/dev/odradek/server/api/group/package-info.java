/**
 * The APIs of consumer groups and their offsets.
 *
 * <p>Thread: the connection's event loop. The function that a handler submits to the coordinator
 * runs under the lock of the group's shard.
 */
@NullMarked
package dev.odradek.server.api.group;

import org.jspecify.annotations.NullMarked;
