/**
 * The replicas on this broker, and the leader's side of replication: the ISR, the high watermark,
 * and the waits for both.
 *
 * <p>Thread: the metadata thread changes roles. Any thread may append or read, and each partition
 * has a lock for appends and the leader's state.
 */
@NullMarked
package dev.odradek.replica;

import org.jspecify.annotations.NullMarked;
