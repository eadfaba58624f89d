/**
 * The APIs of transactions, and the requests that brokers send each other to verify writes and to
 * write markers.
 *
 * <p>Thread: the connection's event loop at first. After a wait, a thread of the transaction
 * coordinator, or the event loop of an inter-broker connection.
 */
@NullMarked
package dev.odradek.server.api.transaction;

import org.jspecify.annotations.NullMarked;
