/**
 * The server's and the client's sides of the SASL mechanisms SCRAM, PLAIN and OAUTHBEARER, and the
 * JAAS entries that configure them.
 *
 * <p>Thread: any but an event loop, because a step may hash a password or fetch a key.
 */
@NullMarked
package dev.odradek.server.security.sasl;

import org.jspecify.annotations.NullMarked;
