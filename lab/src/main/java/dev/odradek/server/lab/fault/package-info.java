/**
 * Stand-ins for a broker's disk, clock and network, with which a test breaks them.
 *
 * <p>Thread: any.
 *
 * <p>May import: platform, protocol.message, protocol.peer, protocol.wire.
 */
@NullMarked
package dev.odradek.server.lab.fault;

import org.jspecify.annotations.NullMarked;
