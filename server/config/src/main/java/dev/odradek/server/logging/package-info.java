/**
 * Where the broker's log output goes, and at which levels.
 *
 * <p>Thread: any.
 */
@NullMarked
package dev.odradek.server.logging;

import org.jspecify.annotations.NullMarked;
