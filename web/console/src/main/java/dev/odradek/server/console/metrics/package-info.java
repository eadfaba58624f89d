/**
 * One broker's metrics, in Prometheus's text format. Nothing here runs between scrapes.
 *
 * <p>Thread: any that may wait, and so never an event loop.
 *
 * <p>May import: log, log.store, metadata, metadata.access, metadata.cluster, platform, protocol,
 * protocol.message, replica, server.access, server.desk, server.logging, server.network,
 * server.settings, server.traffic, server.view.
 */
@NullMarked
package dev.odradek.server.console.metrics;

import org.jspecify.annotations.NullMarked;
