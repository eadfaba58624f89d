/**
 * What a broker needs from the machine: time, files and threads.
 *
 * <p>Thread: everything here but {@code Backoff} is safe to use from any thread.
 */
@NullMarked
package dev.odradek.platform;

import org.jspecify.annotations.NullMarked;
