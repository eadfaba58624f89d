/**
 * Validates the records that a producer sent for one partition, and converts them to the form that
 * the log stores.
 *
 * <p>Thread: any, since nothing here has state.
 */
@NullMarked
package dev.odradek.protocol.validation;

import org.jspecify.annotations.NullMarked;
