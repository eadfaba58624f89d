/**
 * The interface of the metadata store, which is shaped like ZooKeeper, and the local implementation
 * that keeps it in a log directory.
 *
 * <p>Thread: calls block, so only the metadata thread makes them. Sessions of one tree may be on
 * different threads.
 */
@NullMarked
package dev.odradek.metadata.store;

import org.jspecify.annotations.NullMarked;
