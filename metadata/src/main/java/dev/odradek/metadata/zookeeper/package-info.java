/**
 * The metadata store in ZooKeeper, and the ZooKeeper server that voters embed.
 *
 * <p>Thread: calls block, so only the metadata thread makes them. Watch events come on the
 * ZooKeeper client's own thread, and an embedded server has threads of its own.
 */
@NullMarked
package dev.odradek.metadata.zookeeper;

import org.jspecify.annotations.NullMarked;
