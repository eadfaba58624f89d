package dev.odradek.metadata.store;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** One conditional operation of an atomic write, like ZooKeeper's {@code Op}. */
public sealed interface ZNodeOp {
  int ANY_VERSION = -1;

  String path();

  /**
   * Creates a znode, which must be absent and whose parent must exist. An ephemeral one ends with
   * its session.
   */
  record Create(String path, String data, boolean isEphemeral) implements ZNodeOp {
    public Create(String path, String data) {
      this(path, data, false);
    }
  }

  record Update(String path, String data, int version) implements ZNodeOp {}

  /** Deletes a znode, which must have no children. */
  record Delete(String path, int version) implements ZNodeOp {}

  record Check(String path, int version) implements ZNodeOp {}

  /** Returns an upper bound on the operations' size on the wire, if their text is ASCII. */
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

  /**
   * Returns the operation that stores {@code data}, provided that the znode is unchanged, or still
   * absent, since it was read.
   */
  static ZNodeOp replacing(String path, @Nullable ZNode read, String data) {
    return read == null ? new Create(path, data) : new Update(path, data, read.version());
  }
}
