package dev.odradek.metadata.store;

import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One broker's session with the cluster's metadata. Any call may throw {@link
 * MetadataStoreException}.
 */
public interface MetadataStore extends AutoCloseable {
  /** As a notice: some may have been missed. Call {@link #sync}, and read everything again. */
  String EVERYTHING = "/";

  /** Reads the nodes at one moment. Absent ones are left out. */
  Map<String, ZNode> read(List<String> paths);

  default @Nullable ZNode read(String path) {
    return read(List.of(path)).get(path);
  }

  /** The names of a node's children; none if it is absent. */
  List<String> children(String path);

  /** Makes all of the writes durable, or returns false and makes none if a condition fails. */
  boolean write(List<ZNodeOp> writes);

  /**
   * Tells {@code listener}, on any thread, of each path that may have changed. It must not block.
   */
  void watch(Consumer<String> listener);

  /** When it returns, every write that anyone had finished can be read, and has been noticed. */
  void sync();

  /** It changes when the session has been lost and replaced, which dooms its ephemeral nodes. */
  long sessionId();

  /** Ends the session, and with it its ephemeral nodes. */
  @Override
  void close();
}
