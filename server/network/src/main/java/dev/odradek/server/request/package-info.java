/**
 * What every API's handler is given, and the table that finds it.
 *
 * <p>Thread: a handler starts on its connection's event loop and never blocks it. Its answer may
 * complete on any thread.
 *
 * <p>May import: metadata, metadata.access, metadata.admin, metadata.cluster, platform, protocol,
 * protocol.message, protocol.peer, protocol.wire, server.access, server.security.
 */
@NullMarked
package dev.odradek.server.request;

import org.jspecify.annotations.NullMarked;
