/**
 * A broker's log directories, and the set of logs in them. Start at {@code LogManager}.
 *
 * <p>Thread: opened and closed by the thread that starts the broker. In between, any thread that
 * may block.
 */
@NullMarked
package dev.odradek.log.store;

import org.jspecify.annotations.NullMarked;
