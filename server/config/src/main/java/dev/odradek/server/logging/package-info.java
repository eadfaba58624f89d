/**
 * Where the broker's log goes, and how much of it.
 *
 * <p>Thread: any.
 *
 * <p>May import: metadata, metadata.cluster, platform, protocol.
 */
@NullMarked
package dev.odradek.server.logging;

import org.jspecify.annotations.NullMarked;
