package dev.odradek.protocol.record;

import dev.odradek.protocol.ErrorCode;
import java.util.List;

/** What became of a produced batch when it was checked. */
public sealed interface Verdict {
  /** The batch may be appended. Its largest timestamp is now right. */
  record Accepted(BatchView batch, long inflatedBytes) implements Verdict {}

  record Rejected(ErrorCode error, String message, List<BadRecord> records) implements Verdict {
    public Rejected(ErrorCode error, String message) {
      this(error, message, List.of());
    }
  }

  /** Checking it would take longer than allowed. Nothing was changed. */
  record OverBudget() implements Verdict {}

  record BadRecord(int index, String message) {}
}
