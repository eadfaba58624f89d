package dev.odradek.metadata.store;

import java.util.ArrayList;
import java.util.List;

/** Packs groups of writes into few atomic writes of bounded size, each under the same condition. */
public final class WriteBatcher {
  private static final int MAX_WRITES = 3000;

  private final MetadataStore store;
  private final Write.Check condition;
  private final List<Write> batch = new ArrayList<>();
  private boolean allHeld = true;

  public WriteBatcher(MetadataStore store, Write.Check condition) {
    this.store = store;
    this.condition = condition;
  }

  /** The group's writes happen together or not at all. */
  public void add(List<Write> group) {
    if (batch.size() + group.size() > MAX_WRITES) {
      flush();
    }
    batch.addAll(group);
  }

  /** Writes what is left, and returns whether everything that was added has been written. */
  public boolean flush() {
    if (!batch.isEmpty()) {
      batch.add(0, condition);
      allHeld &= store.write(List.copyOf(batch));
      batch.clear();
    }
    return allHeld;
  }
}
