/**
 * What the environment of a container says, in the forms that Kafka's well-known images read.
 *
 * <p>Thread: the main thread, during the start.
 *
 * <p>May import: platform, protocol, metadata, metadata.admin, metadata.cluster, metadata.settings,
 * server.settings.
 */
@NullMarked
package dev.odradek.server.container;

import org.jspecify.annotations.NullMarked;
