/**
 * Measures Odradek beside Apache Kafka. It runs from the project's root, on Linux.
 *
 * <p>Thread: one, so that the load takes no more than one core from the broker.
 */
@NullMarked
package dev.odradek.bench;

import org.jspecify.annotations.NullMarked;
