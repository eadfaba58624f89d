/**
 * The records of {@code __consumer_offsets}, in Kafka's formats.
 *
 * <p>Thread: any, as a record is not changed once it is made.
 */
@NullMarked
package dev.odradek.coordinator.record;

import org.jspecify.annotations.NullMarked;
