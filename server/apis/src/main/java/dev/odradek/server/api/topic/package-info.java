/**
 * The APIs that create, describe and delete topics, and that list the cluster's brokers.
 *
 * <p>Thread: the connection's event loop. The response to a change is built on the metadata thread.
 */
@NullMarked
package dev.odradek.server.api.topic;

import org.jspecify.annotations.NullMarked;
