package dev.odradek.protocol.record;

import dev.odradek.protocol.ErrorCode;
import java.util.List;

/** The result of validating a produced batch. */
public sealed interface ValidationResult {
  /** The batch may be appended, and the largest timestamp in its header is correct. */
  record Accepted(BatchView batch, long decompressedBytes) implements ValidationResult {}

  record Rejected(ErrorCode error, String message, List<BadRecord> records)
      implements ValidationResult {
    public Rejected(ErrorCode error, String message) {
      this(error, message, List.of());
    }
  }

  /**
   * Validation would cost more than the budget allows. Nothing was changed, so it can be repeated.
   */
  record OverBudget() implements ValidationResult {}

  record BadRecord(int index, String message) {}
}
