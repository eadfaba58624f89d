/**
 * Reads and checks a broker's settings, and follows those that change while it runs.
 *
 * <p>Thread: any. Only the metadata thread replaces the settings in force.
 *
 * <p>May import: platform, metadata, metadata.cluster, metadata.settings, server.logging,
 * metadata.zookeeper.
 */
@NullMarked
package dev.odradek.server.config;

import org.jspecify.annotations.NullMarked;
