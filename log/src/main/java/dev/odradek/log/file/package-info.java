/**
 * Bounds the number of open files, keeps a file readable while it is in use, and checksums small
 * files.
 *
 * <p>Thread: everything here is safe to use from any thread.
 */
@NullMarked
package dev.odradek.log.file;

import org.jspecify.annotations.NullMarked;
