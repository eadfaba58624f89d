package dev.odradek.metadata.admin;

import static dev.odradek.protocol.ErrorCode.INVALID_REQUEST;
import static dev.odradek.protocol.ErrorCode.POLICY_VIOLATION;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.odradek.metadata.store.MetadataStore;
import dev.odradek.metadata.store.Node;
import dev.odradek.metadata.store.StoreException;
import dev.odradek.metadata.store.Write;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Changes one node that anyone may be changing too, with the folders that it needs. */
record NodeEdit(MetadataStore store, String path) {
  /** With this, the names in a folder fit in one answer from ZooKeeper. */
  private static final int MAX_PATH_LENGTH = 1000;

  private static final int MAX_DATA_BYTES = 500_000;

  /** Gives the node's next data, or null if there is to be none. It may be asked again. */
  interface Revision {
    @Nullable String of(@Nullable Node node) throws Refusal;
  }

  Optional<Refusal> apply(Revision revision) {
    try {
      if (path.length() > MAX_PATH_LENGTH) {
        throw new Refusal(INVALID_REQUEST, "The name is too long to be stored. Use a shorter one.");
      }
      while (!attempt(revision)) {}
      return Optional.empty();
    } catch (Refusal refusal) {
      return Optional.of(refusal);
    } catch (StoreException e) {
      return Optional.of(Refusal.of(e));
    }
  }

  private boolean attempt(Revision revision) throws Refusal {
    Node node = store.read(path);
    String data = revision.of(node);
    if (Objects.equals(data, node == null ? null : node.data())) {
      return true;
    }
    if (data == null) {
      int version = requireNonNull(node).version();
      return store.write(
          List.of(
              store.children(path).isEmpty()
                  ? new Write.Delete(path, version)
                  : new Write.Update(path, "", version)));
    }
    if (data.getBytes(UTF_8).length > MAX_DATA_BYTES) {
      throw new Refusal(
          POLICY_VIOLATION, "That would store over 500 kB about one name. Remove something first.");
    }
    List<Write> writes = missingFolders();
    writes.add(Write.replacing(path, node, data));
    return store.write(writes);
  }

  private List<Write> missingFolders() {
    List<Write> writes = new ArrayList<>();
    for (int slash = path.indexOf('/', 1); slash > 0; slash = path.indexOf('/', slash + 1)) {
      if (store.read(path.substring(0, slash)) == null) {
        writes.add(new Write.Create(path.substring(0, slash), ""));
      }
    }
    return writes;
  }
}
