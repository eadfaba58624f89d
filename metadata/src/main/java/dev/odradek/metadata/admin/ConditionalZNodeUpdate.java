package dev.odradek.metadata.admin;

import static dev.odradek.protocol.ErrorCode.INVALID_REQUEST;
import static dev.odradek.protocol.ErrorCode.POLICY_VIOLATION;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.odradek.metadata.store.MetadataStore;
import dev.odradek.metadata.store.MetadataStoreException;
import dev.odradek.metadata.store.ZNode;
import dev.odradek.metadata.store.ZNodeOp;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Reads, changes and writes one znode, and starts again if another writer came first. It creates
 * missing parents.
 */
record ConditionalZNodeUpdate(MetadataStore store, String path) {
  /** Limits names so that a list of children fits in one response from ZooKeeper. */
  private static final int MAX_PATH_LENGTH = 1000;

  private static final int MAX_DATA_BYTES = 500_000;

  /** Computes a znode's next data, or null to delete it. It is called again after a conflict. */
  interface DataUpdate {
    @Nullable String apply(@Nullable ZNode znode) throws ApiException;
  }

  Optional<ApiException> apply(DataUpdate update) {
    try {
      if (path.length() > MAX_PATH_LENGTH) {
        throw new ApiException(
            INVALID_REQUEST, "The name is too long to be stored. Use a shorter one.");
      }
      while (!attempt(update)) {}
      return Optional.empty();
    } catch (ApiException rejection) {
      return Optional.of(rejection);
    } catch (MetadataStoreException e) {
      return Optional.of(ApiException.of(e));
    }
  }

  private boolean attempt(DataUpdate update) throws ApiException {
    ZNode znode = store.read(path);
    String data = update.apply(znode);
    if (Objects.equals(data, znode == null ? null : znode.data())) {
      return true;
    }
    if (data == null) {
      int version = requireNonNull(znode).version();
      return store.write(
          List.of(
              store.children(path).isEmpty()
                  ? new ZNodeOp.Delete(path, version)
                  : new ZNodeOp.Update(path, "", version)));
    }
    if (data.getBytes(UTF_8).length > MAX_DATA_BYTES) {
      throw new ApiException(
          POLICY_VIOLATION, "That would store over 500 kB about one name. Remove something first.");
    }
    List<ZNodeOp> writes = createMissingParents();
    writes.add(ZNodeOp.replacing(path, znode, data));
    return store.write(writes);
  }

  private List<ZNodeOp> createMissingParents() {
    List<ZNodeOp> writes = new ArrayList<>();
    for (int slash = path.indexOf('/', 1); slash > 0; slash = path.indexOf('/', slash + 1)) {
      if (store.read(path.substring(0, slash)) == null) {
        writes.add(new ZNodeOp.Create(path.substring(0, slash), ""));
      }
    }
    return writes;
  }
}
