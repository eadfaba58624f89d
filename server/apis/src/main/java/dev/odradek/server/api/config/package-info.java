/**
 * The APIs that show and change settings.
 *
 * <p>Thread: the connection's event loop; a change is checked and made on the metadata thread.
 *
 * <p>May import: metadata, metadata.access, metadata.admin, metadata.cluster, metadata.settings,
 * platform, protocol, protocol.message, protocol.wire, server.api, server.logging, server.settings.
 */
@NullMarked
package dev.odradek.server.api.config;

import org.jspecify.annotations.NullMarked;
