/**
 * Decides who leads each partition, as brokers come, go and restart.
 *
 * <p>Thread: the metadata thread. The rules themselves have no I/O and no clock.
 *
 * <p>May import: platform, protocol, metadata, metadata.cluster, metadata.layout,
 * metadata.settings, metadata.store, protocol.message, protocol.peer.
 */
@NullMarked
package dev.odradek.metadata.controller;

import org.jspecify.annotations.NullMarked;
