/**
 * The APIs that describe and alter configs.
 *
 * <p>Thread: the connection's event loop. A change is validated and written on the metadata thread.
 */
@NullMarked
package dev.odradek.server.api.config;

import org.jspecify.annotations.NullMarked;
