/**
 * The partitions that this broker hosts: who leads them, what is committed, and who waits for it.
 *
 * <p>Thread: the metadata thread changes roles. Any thread may append or read; each partition has
 * one short lock.
 *
 * <p>May import: platform, protocol, protocol.compression, protocol.record, log, log.segment,
 * log.store, metadata, metadata.cluster, metadata.controller, metadata.settings, metadata.store,
 * metadata.layout.
 */
@NullMarked
package dev.odradek.replica;

import org.jspecify.annotations.NullMarked;
