/**
 * The HTTP listener: health, metrics, the JSON API and the console's files. All but {@code
 * HttpListener} loads at the first connection.
 *
 * <p>Thread: one event loop of its own for the sockets, and a thread for each request that is being
 * served.
 *
 * <p>May import: metadata.cluster, platform, protocol, server.desk, server.json, server.metrics,
 * server.network, server.security, server.security.sasl, server.security.tls, server.settings,
 * server.view.
 */
@NullMarked
package dev.odradek.server.http;

import org.jspecify.annotations.NullMarked;
