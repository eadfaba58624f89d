/**
 * Serves share groups (KIP-932): their members, their fetches and acknowledgements, and their
 * offsets.
 *
 * <p>Thread: a request's event loop. The completions of state writes, and dead letters, run on the
 * workers.
 */
@NullMarked
package dev.odradek.server.api.share;

import org.jspecify.annotations.NullMarked;
