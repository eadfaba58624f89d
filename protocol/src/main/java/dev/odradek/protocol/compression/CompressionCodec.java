package dev.odradek.protocol.compression;

import static dev.odradek.protocol.ErrorCode.NONE;

import java.io.IOException;
import java.io.OutputStream;
import java.util.zip.Deflater;

/** A compression type together with its level. */
public record CompressionCodec(Compression type, int level) {
  /** Returns the codec at Kafka's default level for that type. */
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

  /**
   * Returns a stream that compresses into {@code target}. Closing it finishes the compressed data.
   */
  public OutputStream compress(OutputStream target) throws IOException {
    return type.compress(target, level);
  }
}
