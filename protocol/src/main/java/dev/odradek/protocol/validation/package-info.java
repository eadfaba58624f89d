/**
 * Takes in what a producer sent for one partition: checks it, and gives it the form that the log
 * stores.
 *
 * <p>Thread: any; nothing here has state.
 *
 * <p>May import: protocol, protocol.wire, protocol.compression, protocol.record, protocol.legacy.
 */
@NullMarked
package dev.odradek.protocol.validation;

import org.jspecify.annotations.NullMarked;
