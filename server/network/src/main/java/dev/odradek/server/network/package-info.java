/**
 * Accepts connections, splits their bytes into requests, and writes the responses in request order.
 * It also holds a broker's outgoing connections to other brokers.
 *
 * <p>Thread: a connection's state is touched only by its current event loop, unless a class says
 * otherwise.
 */
@NullMarked
package dev.odradek.server.network;

import org.jspecify.annotations.NullMarked;
