/**
 * The APIs with which operators choose leaders and move replicas between brokers.
 *
 * <p>Thread: the connection's event loop; a change is checked and made on the metadata thread.
 *
 * <p>May import: metadata, metadata.access, metadata.admin, metadata.cluster, platform, protocol,
 * protocol.message, protocol.wire, server.api.
 */
@NullMarked
package dev.odradek.server.api.cluster;

import org.jspecify.annotations.NullMarked;
