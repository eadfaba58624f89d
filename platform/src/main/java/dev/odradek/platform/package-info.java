/**
 * What a broker needs from the machine: time, files and threads.
 *
 * <p>Thread: everything here is safe to use from any thread.
 *
 * <p>May import: nothing else of Odradek.
 */
@NullMarked
package dev.odradek.platform;

import org.jspecify.annotations.NullMarked;
