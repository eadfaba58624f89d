/**
 * The APIs for SASL authentication, and for managing ACLs, SCRAM credentials and client quotas.
 *
 * <p>Thread: the connection's event loop, or a worker to match the filters of DeleteAcls. Changes
 * are written on the metadata thread.
 */
@NullMarked
package dev.odradek.server.api.security;

import org.jspecify.annotations.NullMarked;
