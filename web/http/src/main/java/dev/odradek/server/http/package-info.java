/**
 * The HTTP server: its socket, its limits, authentication, routing by path prefix, and the
 * mechanics of a JSON API. What it serves is mounted by other modules. Only {@code HttpListener}
 * and its backend are loaded before the first connection.
 *
 * <p>Thread: one event loop of its own for the sockets, and a thread for each request that is being
 * served.
 */
@NullMarked
package dev.odradek.server.http;

import org.jspecify.annotations.NullMarked;
