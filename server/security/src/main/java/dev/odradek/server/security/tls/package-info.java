/**
 * Keys and certificates: reading them, renewing them, and whom they name.
 *
 * <p>Thread: any, but files are never read on an event loop.
 *
 * <p>May import: platform, metadata.settings, server.settings.
 */
@NullMarked
package dev.odradek.server.security.tls;

import org.jspecify.annotations.NullMarked;
