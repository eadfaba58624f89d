/**
 * The protocol's primitive types, read from and written to Netty buffers.
 *
 * <p>Thread: a reader or writer belongs to one thread at a time.
 */
@NullMarked
package dev.odradek.protocol.wire;

import org.jspecify.annotations.NullMarked;
