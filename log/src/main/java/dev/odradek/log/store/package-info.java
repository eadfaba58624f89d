/**
 * The data folder, and the logs that are in it.
 *
 * <p>Thread: opened and closed by the thread that starts the broker; in between, used by the
 * metadata thread.
 *
 * <p>May import: platform, protocol, log, log.file.
 */
@NullMarked
package dev.odradek.log.store;

import org.jspecify.annotations.NullMarked;
