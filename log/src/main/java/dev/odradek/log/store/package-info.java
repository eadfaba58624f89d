/**
 * The data folders, and the logs that are in them.
 *
 * <p>Thread: opened and closed by the thread that starts the broker; in between, any that may
 * block.
 *
 * <p>May import: platform, protocol, log, log.file.
 */
@NullMarked
package dev.odradek.log.store;

import org.jspecify.annotations.NullMarked;
