/**
 * A tree of versioned nodes, shaped like ZooKeeper's, and the local store that keeps one in the
 * data folder.
 *
 * <p>Thread: calls block, so only the metadata thread makes them. Sessions of one tree may be on
 * different threads.
 *
 * <p>May import: platform.
 */
@NullMarked
package dev.odradek.metadata.store;

import org.jspecify.annotations.NullMarked;
