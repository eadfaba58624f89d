/**
 * The metadata store of a cluster: a ZooKeeper ensemble.
 *
 * <p>Thread: calls block, so only the metadata thread makes them. Notices come on the ZooKeeper
 * client's own thread.
 *
 * <p>May import: metadata.cluster, metadata.layout, metadata.store, platform.
 */
@NullMarked
package dev.odradek.metadata.zookeeper;

import org.jspecify.annotations.NullMarked;
