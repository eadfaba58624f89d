/**
 * The APIs that show settings.
 *
 * <p>Thread: the connection's event loop.
 *
 * <p>May import: platform, protocol, protocol.wire, protocol.message, metadata, metadata.admin,
 * metadata.cluster, metadata.settings, server.api, server.settings.
 */
@NullMarked
package dev.odradek.server.api.config;

import org.jspecify.annotations.NullMarked;
