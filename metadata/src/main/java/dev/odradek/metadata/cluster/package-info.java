/**
 * What the cluster looks like at one moment: its brokers, topics and partitions.
 *
 * <p>Thread: everything here is immutable.
 *
 * <p>May import: metadata.access, protocol.
 */
@NullMarked
package dev.odradek.metadata.cluster;

import org.jspecify.annotations.NullMarked;
