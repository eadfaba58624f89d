package dev.odradek.compat.fuzz;

import dev.odradek.compat.promises.StoredDataFixture;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.List;

/** A parser, with inputs to start from. */
interface FuzzTarget extends AutoCloseable {
  List<String> NAMES =
      List.of(
          "requests",
          "batches",
          "segments",
          "journal",
          "znodes",
          "internal-records",
          "sasl",
          "settings");

  /** It may keep files in the folder. */
  static FuzzTarget named(String name, Path dir) throws Exception {
    return switch (name) {
      case "requests" -> new RequestTarget();
      case "batches" -> new BatchTarget();
      case "segments" -> new SegmentTarget(dir);
      case "journal" -> new JournalTarget(dir);
      case "znodes" -> new ZnodeTarget(dir);
      case "internal-records" -> new InternalRecordTarget(dir);
      case "sasl" -> new SaslTarget(dir);
      case "settings" -> new ConfigTarget(dir);
      default -> throw new IllegalArgumentException(name + " is none of " + NAMES);
    };
  }

  /** The data folders of a released broker that ran alone. */
  static StoredDataFixture unpackReleasedData(Path dir) throws IOException {
    return StoredDataFixture.unpack(
        StoredDataFixture.RELEASED.resolve("format-1-alone.zip"), dir.resolve("stored"));
  }

  /** Most inputs begin with a byte that chooses what the rest is. */
  static byte[] input(int choice, byte[] rest) {
    return ByteBuffer.allocate(1 + rest.length).put((byte) choice).put(rest).array();
  }

  List<byte[]> seeds() throws Exception;

  /**
   * Returns if the input, which has two bytes or more, is taken or is refused as the docs say. It
   * throws at anything else.
   */
  void run(byte[] input) throws Exception;

  @Override
  default void close() {}
}
