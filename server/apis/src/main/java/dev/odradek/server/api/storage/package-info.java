/**
 * The APIs for log directories, and DeleteRecords.
 *
 * <p>Thread: the connection's event loop, or a worker for whatever waits for the disk.
 */
@NullMarked
package dev.odradek.server.api.storage;

import org.jspecify.annotations.NullMarked;
