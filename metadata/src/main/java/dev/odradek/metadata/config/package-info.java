/**
 * Declares the topic settings, and works out their values from a topic's own and the broker's.
 *
 * <p>Thread: everything here is immutable.
 *
 * <p>May import: platform, metadata.cluster.
 */
@NullMarked
package dev.odradek.metadata.config;

import org.jspecify.annotations.NullMarked;
