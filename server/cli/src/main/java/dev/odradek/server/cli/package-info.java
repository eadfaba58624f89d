/**
 * The command lines that start a broker.
 *
 * <p>Thread: the main thread, and the JVM's shutdown hook.
 *
 * <p>May import: log.store, metadata.access, metadata.cluster, metadata.layout, metadata.settings,
 * metadata.store, metadata.zookeeper, platform, protocol, protocol.compression, protocol.message,
 * protocol.peer, protocol.record, protocol.wire, server, server.api.topic, server.container,
 * server.control, server.logging, server.network, server.security, server.settings.
 */
@NullMarked
package dev.odradek.server.cli;

import org.jspecify.annotations.NullMarked;
