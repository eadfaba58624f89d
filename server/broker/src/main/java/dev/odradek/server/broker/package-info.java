/**
 * Wires a broker together from its components, starts it and stops it. Begin with {@code Broker}.
 *
 * <p>Thread: the one that starts or stops the broker.
 */
@NullMarked
package dev.odradek.server.broker;

import org.jspecify.annotations.NullMarked;
