package dev.odradek.metadata.store;

import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** Packs groups of writes into few atomic writes of bounded size, each under the same condition. */
public final class WriteBatcher {
  /** ZooKeeper drops the connection that sends twice as much. */
  static final int MAX_BYTES = 512 << 10;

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

  /** The group's writes happen together or not at all. Its checks are made before any change. */
  public void add(List<ZNodeOp> group) {
    int groupBytes = ZNodeOp.sizeBytes(group);
    if (sizeBytes + groupBytes > MAX_BYTES) {
      flush();
    }
    group.forEach(write -> (write instanceof ZNodeOp.Check ? checks : changes).add(write));
    sizeBytes += groupBytes;
  }

  /** Writes what is left, and returns whether everything that was added has been written. */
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
