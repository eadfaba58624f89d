/**
 * Decides by the ACLs what an authenticated principal may do.
 *
 * <p>Thread: any.
 */
@NullMarked
package dev.odradek.server.authorizer;

import org.jspecify.annotations.NullMarked;
