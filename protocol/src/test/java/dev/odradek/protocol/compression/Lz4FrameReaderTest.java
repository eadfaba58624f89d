package dev.odradek.protocol.compression;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jpountz.lz4.LZ4FrameInputStream;
import net.jpountz.lz4.LZ4FrameOutputStream;
import net.jpountz.lz4.LZ4FrameOutputStream.BLOCKSIZE;
import net.jpountz.lz4.LZ4FrameOutputStream.FLG.Bits;
import org.junit.jupiter.api.Test;

/** Compares our reader of LZ4 frames with the library's own. */
class Lz4FrameReaderTest {
  private static final long SEED = Long.getLong("seed", 1);

  private final Random random = new Random(SEED);

  private byte[] content() {
    byte[] content = new byte[random.nextInt(1 << random.nextInt(1, 19))];
    int variety = 1 << random.nextInt(9);
    IntStream.range(0, content.length).forEach(i -> content[i] = (byte) random.nextInt(variety));
    return content;
  }

  private byte[] frameOf(byte[] content) throws IOException {
    Bits[] options =
        Stream.of(
                Bits.BLOCK_INDEPENDENCE,
                Bits.BLOCK_CHECKSUM,
                Bits.CONTENT_SIZE,
                Bits.CONTENT_CHECKSUM)
            .filter(option -> option == Bits.BLOCK_INDEPENDENCE || random.nextBoolean())
            .toArray(Bits[]::new);
    var frame = new ByteArrayOutputStream();

    try (var out =
        new LZ4FrameOutputStream(
            frame, BLOCKSIZE.valueOf(random.nextInt(4, 7)), content.length, options)) {
      out.write(content);
    }
    return frame.toByteArray();
  }

  /**
   * Returns the content, or empty for a rejection. No content counts as one, since a batch must
   * have a record.
   */
  private static Optional<ByteBuffer> outcomeOf(Callable<InputStream> opening) {
    try (InputStream in = opening.call()) {
      return Optional.of(ByteBuffer.wrap(in.readAllBytes())).filter(ByteBuffer::hasRemaining);
    } catch (Exception rejection) {
      return Optional.empty();
    }
  }

  @Test
  void aFrameWithAnyOptionsDecompressesToItsContent() throws IOException {
    for (int i = 0; i < 300; i++) {
      byte[] content = content();
      try (var in = new Lz4FrameReader(Unpooled.wrappedBuffer(frameOf(content)))) {
        assertThat(in.readAllBytes()).as("frame %d of seed %d", i, SEED).isEqualTo(content);
      }
    }
  }

  @Test
  void aSkippableFrameIsRejectedBecauseTheJavaConsumerCannotReadIt() throws IOException {
    ByteBuf frames =
        Unpooled.wrappedBuffer(
            HexFormat.of().parseHex("5a2a4d1802000000abcd"), frameOf(new byte[10]));

    assertThatThrownBy(() -> new Lz4FrameReader(frames)).hasMessage("it is no LZ4 frame");
  }

  @Test
  void aCorruptFrameIsRejectedExactlyWhenTheLibraryRejectsIt() throws IOException {
    for (int i = 0; i < 1000; i++) {
      byte[] whole = frameOf(content());
      int at = random.nextInt(random.nextBoolean() ? whole.length : Math.min(20, whole.length));
      whole[at] ^= (byte) (1 << random.nextInt(8));
      byte[] frame = i % 4 == 0 ? Arrays.copyOf(whole, at) : whole;

      assertThat(outcomeOf(() -> new Lz4FrameReader(Unpooled.wrappedBuffer(frame))))
          .as("frame %d of seed %d", i, SEED)
          .isEqualTo(
              outcomeOf(() -> new LZ4FrameInputStream(new ByteArrayInputStream(frame), true)));
    }
  }
}
