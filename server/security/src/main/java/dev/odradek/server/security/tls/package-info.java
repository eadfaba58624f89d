/**
 * Loads and reloads keys and certificates, and maps a certificate to a principal.
 *
 * <p>Thread: any, but files are never read on an event loop.
 */
@NullMarked
package dev.odradek.server.security.tls;

import org.jspecify.annotations.NullMarked;
