/**
 * What a client who is in may do, and how fast.
 *
 * <p>Thread: any.
 *
 * <p>May import: platform, protocol.message, metadata.access, server.logging, server.settings.
 */
@NullMarked
package dev.odradek.server.authorizer;

import org.jspecify.annotations.NullMarked;
