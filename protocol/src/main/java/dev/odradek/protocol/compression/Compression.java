package dev.odradek.protocol.compression;

import com.github.luben.zstd.RecyclingBufferPool;
import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import com.github.luben.zstd.ZstdOutputStreamNoFinalizer;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.List;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import net.jpountz.lz4.LZ4Factory;
import net.jpountz.lz4.LZ4FrameOutputStream;
import net.jpountz.xxhash.XXHashFactory;
import org.jspecify.annotations.Nullable;
import org.xerial.snappy.SnappyOutputStream;

/**
 * The compression types, in the order of their ids. Each constant is a class of its own, so its
 * library is loaded only when that type is used.
 */
public enum Compression {
  NONE {
    @Override
    public InputStream decompress(ByteBuf source) {
      return new ByteBufInputStream(source);
    }

    @Override
    OutputStream compress(OutputStream target, int level) {
      return target;
    }
  },
  GZIP {
    @Override
    public InputStream decompress(ByteBuf source) throws IOException {
      return new GZIPInputStream(new ByteBufInputStream(source), BUFFER_BYTES);
    }

    @Override
    OutputStream compress(OutputStream target, int level) throws IOException {
      return new GZIPOutputStream(target, BUFFER_BYTES) {
        {
          def.setLevel(level);
        }
      };
    }
  },
  SNAPPY {
    @Override
    public InputStream decompress(ByteBuf source) {
      return new SnappyBlockReader(source);
    }

    @Override
    OutputStream compress(OutputStream target, int level) {
      return new SnappyOutputStream(target);
    }
  },
  LZ4 {
    @Override
    public InputStream decompress(ByteBuf source) throws IOException {
      return new Lz4FrameReader(source);
    }

    @Override
    OutputStream compress(OutputStream target, int level) throws IOException {
      LZ4Factory lz4 = LZ4Factory.fastestInstance();
      return new LZ4FrameOutputStream(
          target,
          LZ4FrameOutputStream.BLOCKSIZE.SIZE_64KB,
          -1,
          level == FAST_LZ4_LEVEL ? lz4.fastCompressor() : lz4.highCompressor(level),
          XXHashFactory.fastestInstance().hash32(),
          LZ4FrameOutputStream.FLG.Bits.BLOCK_INDEPENDENCE);
    }
  },
  ZSTD {
    @Override
    public InputStream decompress(ByteBuf source) throws IOException {
      return new ZstdInputStreamNoFinalizer(
          new ByteBufInputStream(source), RecyclingBufferPool.INSTANCE);
    }

    @Override
    OutputStream compress(OutputStream target, int level) throws IOException {
      return new ZstdOutputStreamNoFinalizer(target, RecyclingBufferPool.INSTANCE, level);
    }
  };

  /** In Kafka, this level selects LZ4's fast compressor, and any other its high-compression one. */
  static final int FAST_LZ4_LEVEL = 9;

  private static final int BUFFER_BYTES = 8192;
  private static final List<Compression> BY_ID = List.of(values());

  /** Borrows {@code source} and moves its reader index. The stream must be closed. */
  public abstract InputStream decompress(ByteBuf source) throws IOException;

  abstract OutputStream compress(OutputStream target, int level) throws IOException;

  public int id() {
    return BY_ID.indexOf(this);
  }

  public static @Nullable Compression of(int id) {
    return id < BY_ID.size() ? BY_ID.get(id) : null;
  }
}
