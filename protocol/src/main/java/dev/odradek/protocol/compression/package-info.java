/**
 * The compression codecs of record batches, as streams whose memory does not grow with the
 * decompressed size.
 *
 * <p>Thread: a stream belongs to one thread at a time.
 */
@NullMarked
package dev.odradek.protocol.compression;

import org.jspecify.annotations.NullMarked;
