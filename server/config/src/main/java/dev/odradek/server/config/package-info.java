/**
 * Declares, reads and checks a broker's config, and follows the values that change while it runs.
 *
 * <p>Thread: any. Only the metadata thread replaces the config in force.
 */
@NullMarked
package dev.odradek.server.config;

import org.jspecify.annotations.NullMarked;
