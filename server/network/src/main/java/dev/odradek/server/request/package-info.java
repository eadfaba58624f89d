/**
 * What an API handler is given, and the table that decodes a request and finds its handler.
 *
 * <p>Thread: a handler starts on its connection's event loop and must never block it. Its response
 * may complete on any thread.
 */
@NullMarked
package dev.odradek.server.request;

import org.jspecify.annotations.NullMarked;
