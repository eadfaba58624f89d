/**
 * One class for each request, response and stored record, generated from the lists in {@code
 * src/main/codec}.
 *
 * <p>Thread: a message is mutable, and belongs to one thread at a time.
 */
@NullMarked
package dev.odradek.protocol.message;

import org.jspecify.annotations.NullMarked;
