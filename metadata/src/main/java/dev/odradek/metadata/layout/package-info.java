/**
 * The paths and JSON of the metadata in the store. The layout is the one that Kafka used in
 * ZooKeeper, with some additions.
 *
 * <p>Thread: the metadata thread.
 */
@NullMarked
package dev.odradek.metadata.layout;

import org.jspecify.annotations.NullMarked;
