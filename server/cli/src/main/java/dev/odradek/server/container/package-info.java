/**
 * Reads a container's environment variables, in the forms that the well-known Kafka images use.
 *
 * <p>Thread: the main thread, during the start.
 */
@NullMarked
package dev.odradek.server.container;

import org.jspecify.annotations.NullMarked;
