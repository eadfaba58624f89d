package dev.odradek.metadata.store;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** One step of an atomic write, with its condition. */
public sealed interface ZNodeOp {
  int ANY_VERSION = -1;

  String path();

  /** The node must be absent, and its parent present. An ephemeral one ends with its session. */
  record Create(String path, String data, boolean isEphemeral) implements ZNodeOp {
    public Create(String path, String data) {
      this(path, data, false);
    }
  }

  record Update(String path, String data, int version) implements ZNodeOp {}

  /** The node must have no children. */
  record Delete(String path, int version) implements ZNodeOp {}

  record Check(String path, int version) implements ZNodeOp {}

  /** At least what they come to on the wire, for ASCII. */
  static int sizeBytes(List<ZNodeOp> writes) {
    int sizeBytes = 0;
    for (ZNodeOp write : writes) {
      String data =
          write instanceof Create create
              ? create.data()
              : write instanceof Update update ? update.data() : "";
      sizeBytes += 100 + write.path().length() + data.length();
    }
    return sizeBytes;
  }

  /** Stores {@code data}, provided that the node is still as it was read. */
  static ZNodeOp replacing(String path, @Nullable ZNode read, String data) {
    return read == null ? new Create(path, data) : new Update(path, data, read.version());
  }
}
