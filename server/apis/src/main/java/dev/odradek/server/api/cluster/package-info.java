/**
 * The APIs with which operators elect leaders and reassign partitions.
 *
 * <p>Thread: the connection's event loop. A change is validated and written on the metadata thread.
 */
@NullMarked
package dev.odradek.server.api.cluster;

import org.jspecify.annotations.NullMarked;
