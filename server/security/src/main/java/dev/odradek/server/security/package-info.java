/**
 * Authenticates clients with each listener's TLS and SASL mechanisms, and holds the credentials
 * with which the broker authenticates to other brokers and to ZooKeeper.
 *
 * <p>Thread: a connection's authentication state is touched only by its event loop. Hashing,
 * signatures and fetching keys run on this package's own threads.
 */
@NullMarked
package dev.odradek.server.security;

import org.jspecify.annotations.NullMarked;
