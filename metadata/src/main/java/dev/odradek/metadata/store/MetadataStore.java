package dev.odradek.metadata.store;

import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One broker's session with the cluster's metadata. Any call may throw {@link StoreException}. */
public interface MetadataStore extends AutoCloseable {
  /** Reads the nodes at one moment. Absent ones are left out. */
  Map<String, Node> read(List<String> paths);

  default @Nullable Node read(String path) {
    return read(List.of(path)).get(path);
  }

  /** The names of a node's children; none if it is absent. */
  List<String> children(String path);

  /** Makes all of the writes durable, or returns false and makes none if a condition fails. */
  boolean write(List<Write> writes);

  /**
   * Tells {@code listener}, on any thread, of each path that may have changed. It must not block.
   */
  void watch(Consumer<String> listener);

  /** Ends the session, and with it its ephemeral nodes. */
  @Override
  void close();
}
