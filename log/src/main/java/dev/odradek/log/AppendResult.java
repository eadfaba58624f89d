package dev.odradek.log;

import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.record.BatchView;

/** Where a batch is in the log, or why it is not. For a retry it describes the original. */
public record AppendResult(ErrorCode error, long baseOffset, long nextOffset, long timestamp) {
  public static AppendResult rejected(ErrorCode error) {
    return new AppendResult(error, -1, -1, BatchView.NO_TIMESTAMP);
  }
}
