/**
 * The APIs for logging in, and for managing ACLs, users and quotas.
 *
 * <p>Thread: as for every handler. Changes are made on the metadata thread.
 *
 * <p>May import: platform, protocol, protocol.message, protocol.wire, metadata, metadata.access,
 * metadata.admin, metadata.cluster, server.access, server.api, server.security.
 */
@NullMarked
package dev.odradek.server.api.security;

import org.jspecify.annotations.NullMarked;
