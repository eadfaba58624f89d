/**
 * Writes the message classes from the JSON schemas in Kafka's jars. It runs in the build alone.
 *
 * <p>Thread: one.
 *
 * <p>May import: nothing else of Odradek.
 */
@NullMarked
package dev.odradek.codegen;

import org.jspecify.annotations.NullMarked;
