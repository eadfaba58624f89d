package dev.odradek.assurance.fuzz;

import dev.odradek.integration.released.StoredDataFixture;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.List;

/** A parser to fuzz, with the inputs to start from. */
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
          "settings",
          "seed-files");

  /** Creates the target with this name, which may keep files in the directory. */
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
      case "seed-files" -> new SeedFileTarget(dir);
      default -> throw new IllegalArgumentException(name + " is none of " + NAMES);
    };
  }

  /** Unpacks the log directories that a released standalone broker wrote. */
  static StoredDataFixture unpackReleasedData(Path dir) throws IOException {
    return StoredDataFixture.unpack(
        StoredDataFixture.RELEASED.resolve("format-1-alone.zip"), dir.resolve("stored"));
  }

  /** Builds an input. Most begin with a byte that tells the target what the rest is. */
  static byte[] input(int choice, byte[] rest) {
    return ByteBuffer.allocate(1 + rest.length).put((byte) choice).put(rest).array();
  }

  List<byte[]> seeds() throws Exception;

  /**
   * Runs one input of at least two bytes. Returns if the input is accepted, or is rejected in the
   * documented way, and throws otherwise.
   */
  void run(byte[] input) throws Exception;

  @Override
  default void close() {}
}
