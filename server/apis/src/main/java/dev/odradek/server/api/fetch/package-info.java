/**
 * The APIs with which consumers and followers read records and look up offsets.
 *
 * <p>Thread: the connection's event loop, or a worker for down-conversion and for lookups that read
 * records. Fetch sessions are shared between threads, and synchronized.
 */
@NullMarked
package dev.odradek.server.api.fetch;

import org.jspecify.annotations.NullMarked;
