/**
 * Who gets in: each listener's TLS and mechanisms, a connection's login, and the broker's own.
 *
 * <p>Thread: a login is touched only by its connection's event loop. Hashing, signatures and
 * fetching run on this package's own threads.
 *
 * <p>May import: platform, protocol, protocol.message, metadata, metadata.access, metadata.admin,
 * metadata.cluster, metadata.settings, metadata.store, metadata.zookeeper, server.security.sasl,
 * server.security.tls, server.settings.
 */
@NullMarked
package dev.odradek.server.security;

import org.jspecify.annotations.NullMarked;
