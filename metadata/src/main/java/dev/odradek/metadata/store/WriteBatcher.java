package dev.odradek.metadata.store;

import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * Packs groups of operations into few atomic writes of bounded size, each of which checks the same
 * condition.
 */
public final class WriteBatcher {
  /** Half the size at which ZooKeeper drops the connection. */
  public static final int MAX_BYTES = 512 << 10;

  private final MetadataStore store;
  private final ZNodeOp.Check condition;
  private final Set<ZNodeOp> checks = new LinkedHashSet<>();
  private final List<ZNodeOp> changes = new ArrayList<>();
  private int sizeBytes;
  private boolean allSucceeded = true;

  public WriteBatcher(MetadataStore store, ZNodeOp.Check condition) {
    this.store = store;
    this.condition = condition;
  }

  /**
   * Adds operations that are applied together or not at all. Their checks run before any change in
   * the same write.
   */
  public void add(List<ZNodeOp> group) {
    int groupBytes = ZNodeOp.sizeBytes(group);
    if (sizeBytes + groupBytes > MAX_BYTES) {
      flush();
    }
    group.forEach(write -> (write instanceof ZNodeOp.Check ? checks : changes).add(write));
    sizeBytes += groupBytes;
  }

  /** Writes what is left, and returns true if everything that was added has been written. */
  public boolean flush() {
    if (!changes.isEmpty()) {
      List<ZNodeOp> batch = new ArrayList<>(List.of(condition));
      batch.addAll(checks);
      batch.addAll(changes);
      allSucceeded &= store.write(batch);
    }
    checks.clear();
    changes.clear();
    sizeBytes = 0;
    return allSucceeded;
  }
}
