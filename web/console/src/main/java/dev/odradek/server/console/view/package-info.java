/**
 * The whole cluster as one guest may see and change it, put together from the brokers' answers. Its
 * records are the JSON API's.
 *
 * <p>Thread: any that may wait, and so never an event loop.
 *
 * <p>May import: coordinator.membership, metadata.access, metadata.admin, metadata.cluster,
 * metadata.settings, platform, protocol, protocol.compression, protocol.message, protocol.record,
 * protocol.wire, replica.read, server.access, server.desk.
 */
@NullMarked
package dev.odradek.server.console.view;

import org.jspecify.annotations.NullMarked;
