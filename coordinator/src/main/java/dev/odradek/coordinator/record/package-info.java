/**
 * The records of {@code __consumer_offsets}, in Kafka's formats.
 *
 * <p>Thread: any; a record is not changed once it is made.
 *
 * <p>May import: protocol, protocol.message, protocol.wire.
 */
@NullMarked
package dev.odradek.coordinator.record;

import org.jspecify.annotations.NullMarked;
