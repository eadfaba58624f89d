/**
 * Where each fact is in the store, and in which JSON. The layout is that of Kafka in ZooKeeper.
 *
 * <p>Thread: the metadata thread.
 *
 * <p>May import: metadata.access, metadata.cluster, metadata.settings, metadata.store, platform,
 * protocol.
 */
@NullMarked
package dev.odradek.metadata.layout;

import org.jspecify.annotations.NullMarked;
