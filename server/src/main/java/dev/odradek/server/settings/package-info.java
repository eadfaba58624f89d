/**
 * Reads and checks a broker's settings.
 *
 * <p>Thread: any. Settings do not change once they are read.
 *
 * <p>May import: platform, metadata.cluster, metadata.settings.
 */
@NullMarked
package dev.odradek.server.settings;

import org.jspecify.annotations.NullMarked;
