/**
 * The APIs that describe, create and delete topics, and say which brokers hold them.
 *
 * <p>Thread: the connection's event loop; an answer that follows a change is made on the metadata
 * thread.
 *
 * <p>May import: metadata, metadata.access, metadata.admin, metadata.cluster, metadata.settings,
 * platform, protocol, protocol.message, protocol.wire, server.access, server.api.
 */
@NullMarked
package dev.odradek.server.api.topic;

import org.jspecify.annotations.NullMarked;
