/**
 * The command lines that start a broker.
 *
 * <p>Thread: the main thread, and the JVM's shutdown hook.
 *
 * <p>May import: log.store, metadata.access, metadata.cluster, metadata.layout, metadata.settings,
 * metadata.store, metadata.zookeeper, platform, protocol, server, server.api.topic,
 * server.container, server.control, server.logging, server.settings.
 */
@NullMarked
package dev.odradek.server.cli;

import org.jspecify.annotations.NullMarked;
