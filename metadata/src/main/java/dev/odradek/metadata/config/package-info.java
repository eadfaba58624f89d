/**
 * Typed config keys and their parsed values, and the keys of topics and groups.
 *
 * <p>Thread: everything here is immutable.
 */
@NullMarked
package dev.odradek.metadata.config;

import org.jspecify.annotations.NullMarked;
