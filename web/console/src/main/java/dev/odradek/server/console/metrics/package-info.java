/**
 * One broker's metrics, in Prometheus's text format. Nothing here runs between scrapes.
 *
 * <p>Thread: any that may block, and so never an event loop.
 */
@NullMarked
package dev.odradek.server.console.metrics;

import org.jspecify.annotations.NullMarked;
