/**
 * Creates the topics that a start declares, and writes the records of its seed files exactly once.
 * {@link dev.odradek.server.seed.Seeding} is the entry point.
 *
 * <p>Thread: the one that starts the brokers, or that resets a test cluster. It blocks.
 */
@NullMarked
package dev.odradek.server.seed;

import org.jspecify.annotations.NullMarked;
