/**
 * Makes the response with which a broker refuses all that a request asks for.
 *
 * <p>Thread: any.
 *
 * <p>May import: protocol, protocol.message, protocol.wire.
 */
@NullMarked
package dev.odradek.server.lab.failure;

import org.jspecify.annotations.NullMarked;
