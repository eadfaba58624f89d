/**
 * The APIs that show and change settings.
 *
 * <p>Thread: the connection's event loop; a change is checked and made on the metadata thread.
 *
 * <p>May import: platform, protocol, protocol.wire, protocol.message, metadata, metadata.admin,
 * metadata.cluster, metadata.settings, server.api, server.logging, server.settings.
 */
@NullMarked
package dev.odradek.server.api.config;

import org.jspecify.annotations.NullMarked;
