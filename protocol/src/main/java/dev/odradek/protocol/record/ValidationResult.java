package dev.odradek.protocol.record;

import dev.odradek.protocol.ErrorCode;
import java.util.List;

/** What became of a produced batch when it was checked. */
public sealed interface ValidationResult {
  /** The batch may be appended. Its largest timestamp is now right. */
  record Accepted(BatchView batch, long decompressedBytes) implements ValidationResult {}

  record Rejected(ErrorCode error, String message, List<BadRecord> records)
      implements ValidationResult {
    public Rejected(ErrorCode error, String message) {
      this(error, message, List.of());
    }
  }

  /** Checking it would take longer than allowed. Nothing was changed. */
  record OverBudget() implements ValidationResult {}

  record BadRecord(int index, String message) {}
}
