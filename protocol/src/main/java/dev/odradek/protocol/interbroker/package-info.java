/**
 * The interface through which a broker sends requests to other brokers.
 *
 * <p>Thread: any thread may send. Responses arrive on a network thread, which must not be blocked.
 */
@NullMarked
package dev.odradek.protocol.interbroker;

import org.jspecify.annotations.NullMarked;
