/**
 * Enforces client quotas on bytes and on request time.
 *
 * <p>Thread: any.
 */
@NullMarked
package dev.odradek.server.quota;

import org.jspecify.annotations.NullMarked;
