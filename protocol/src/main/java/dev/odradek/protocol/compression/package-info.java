/**
 * The codecs of record batches, as streams whose memory does not grow with what they inflate to.
 *
 * <p>Thread: a stream belongs to one thread at a time.
 *
 * <p>May import: protocol.
 */
@NullMarked
package dev.odradek.protocol.compression;

import org.jspecify.annotations.NullMarked;
