/**
 * The cluster at one moment: its brokers, topics and partitions.
 *
 * <p>Thread: any for the records, which are immutable. A {@code ReplicaPlacer} belongs to the
 * thread that created it.
 */
@NullMarked
package dev.odradek.metadata.cluster;

import org.jspecify.annotations.NullMarked;
