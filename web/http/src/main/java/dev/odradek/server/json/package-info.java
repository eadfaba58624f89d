/**
 * Configures Jackson to write and bind records, and victools' generator to describe them in JSON
 * Schema. A record's component names are its JSON field names.
 *
 * <p>Thread: any.
 */
@NullMarked
package dev.odradek.server.json;

import org.jspecify.annotations.NullMarked;
