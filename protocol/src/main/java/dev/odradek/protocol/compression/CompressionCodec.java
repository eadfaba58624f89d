package dev.odradek.protocol.compression;

import static dev.odradek.protocol.ErrorCode.NONE;

import java.io.IOException;
import java.io.OutputStream;
import java.util.zip.Deflater;

/** A way to compress: which library, and how hard it tries. */
public record CompressionCodec(Compression type, int level) {
  /** At the level that Kafka uses unless told otherwise. */
  public static CompressionCodec withDefaultLevel(Compression type) {
    return new CompressionCodec(
        type,
        switch (type) {
          case NONE, SNAPPY -> 0;
          case GZIP -> Deflater.DEFAULT_COMPRESSION;
          case LZ4 -> Compression.FAST_LZ4_LEVEL;
          case ZSTD -> 3;
        });
  }

  /** Closing the stream finishes the compressed data. */
  public OutputStream compress(OutputStream target) throws IOException {
    return type.compress(target, level);
  }
}
