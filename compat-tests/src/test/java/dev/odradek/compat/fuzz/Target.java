package dev.odradek.compat.fuzz;

import dev.odradek.compat.promises.Fixture;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.List;

/** A parser, with inputs to start from. */
interface Target extends AutoCloseable {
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
  static Target named(String name, Path folder) throws Exception {
    return switch (name) {
      case "requests" -> new RequestTarget();
      case "batches" -> new BatchTarget();
      case "segments" -> new SegmentTarget(folder);
      case "journal" -> new JournalTarget(folder);
      case "znodes" -> new ZnodeTarget(folder);
      case "internal-records" -> new InternalRecordTarget(folder);
      case "sasl" -> new SaslTarget(folder);
      case "settings" -> new SettingsTarget(folder);
      default -> throw new IllegalArgumentException(name + " is none of " + NAMES);
    };
  }

  /** The data folders of a released broker that ran alone. */
  static Fixture storedIn(Path folder) throws IOException {
    return Fixture.unpack(Fixture.RELEASED.resolve("format-1-alone.zip"), folder.resolve("stored"));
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
  void take(byte[] input) throws Exception;

  @Override
  default void close() {}
}
