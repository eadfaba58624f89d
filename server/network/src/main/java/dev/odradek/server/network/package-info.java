/**
 * Accepts connections, cuts their bytes into requests, and sends the responses back in order.
 *
 * <p>Thread: all that belongs to a connection is touched only by its event loop, unless a class
 * says otherwise.
 *
 * <p>May import: metadata.access, metadata.cluster, platform, protocol, protocol.message,
 * protocol.peer, protocol.wire, server.access, server.api, server.logging, server.security,
 * server.security.sasl, server.security.tls, server.settings, server.traffic.
 */
@NullMarked
package dev.odradek.server.network;

import org.jspecify.annotations.NullMarked;
