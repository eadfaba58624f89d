/**
 * The entry points of the scripts in {@code bin/} and of the container image.
 *
 * <p>Thread: the main thread, and the JVM's shutdown hook.
 */
@NullMarked
package dev.odradek.server.cli;

import org.jspecify.annotations.NullMarked;
