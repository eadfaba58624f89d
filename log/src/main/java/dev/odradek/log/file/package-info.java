/**
 * Keeps the number of open files bounded, and a file readable for as long as someone uses it.
 *
 * <p>Thread: everything here is safe to use from any thread.
 *
 * <p>May import: platform.
 */
@NullMarked
package dev.odradek.log.file;

import org.jspecify.annotations.NullMarked;
