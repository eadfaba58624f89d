/**
 * What a broker needs in order to send requests to other brokers.
 *
 * <p>Thread: any may call. Answers come on a network thread, which must not be blocked.
 *
 * <p>May import: protocol.wire, protocol.message.
 */
@NullMarked
package dev.odradek.protocol.interbroker;

import org.jspecify.annotations.NullMarked;
