/**
 * Records as JSON Lines, which seed files and the HTTP API share: parsing them, checking them
 * against a topic's config, and collecting them into each partition's batches.
 *
 * <p>Thread: the caller's, which may block. No object here is shared between threads.
 */
@NullMarked
package dev.odradek.server.jsonl;

import org.jspecify.annotations.NullMarked;
