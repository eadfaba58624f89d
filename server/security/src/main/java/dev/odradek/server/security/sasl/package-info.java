/**
 * Both sides of the SASL mechanisms, and the JAAS entries that set them up.
 *
 * <p>Thread: any but an event loop, as a step may hash a password or fetch a key.
 *
 * <p>May import: platform, metadata.access, metadata.settings, metadata.store, server.settings.
 */
@NullMarked
package dev.odradek.server.security.sasl;

import org.jspecify.annotations.NullMarked;
