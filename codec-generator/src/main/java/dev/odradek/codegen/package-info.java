/**
 * Generates the message classes from the JSON schemas in Kafka's jars. It runs only during the
 * build.
 *
 * <p>Thread: one.
 */
@NullMarked
package dev.odradek.codegen;

import org.jspecify.annotations.NullMarked;
