/**
 * Mounts the JSON API, the metrics and the console's pages on the HTTP listener.
 *
 * <p>Thread: that of the HTTP request, which may block.
 */
@NullMarked
package dev.odradek.server.console;

import org.jspecify.annotations.NullMarked;
