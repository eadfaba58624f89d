/**
 * Accepts connections, cuts their bytes into requests, and sends the responses back in order.
 *
 * <p>Thread: all that belongs to a connection is touched only by its event loop, unless a class
 * says otherwise.
 *
 * <p>May import: platform, protocol.wire, protocol.message, metadata.cluster, server.api,
 * server.logging, protocol.peer.
 */
@NullMarked
package dev.odradek.server.network;

import org.jspecify.annotations.NullMarked;
