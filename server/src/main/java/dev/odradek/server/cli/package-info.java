/**
 * The command lines that start a broker.
 *
 * <p>Thread: the main thread, and the JVM's shutdown hook.
 *
 * <p>May import: platform, metadata.cluster, server, server.settings, server.logging,
 * metadata.layout, metadata.store, metadata.zookeeper.
 */
@NullMarked
package dev.odradek.server.cli;

import org.jspecify.annotations.NullMarked;
