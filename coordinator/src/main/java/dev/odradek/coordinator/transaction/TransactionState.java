package dev.odradek.coordinator.transaction;

import dev.odradek.protocol.wire.MalformedException;
import java.util.stream.Stream;

/**
 * Where a transactional id is in its cycle.
 *
 * <pre>
 * any at rest  to EMPTY           a producer starts, under a new epoch
 * any at rest  to ONGOING         a partition is added
 * ONGOING      to PREPARE_COMMIT  the producer commits
 * ONGOING      to PREPARE_ABORT   the producer aborts, is replaced, or runs out of time
 * any at rest  to PREPARE_ABORT   a producer with an epoch per transaction aborts, to void its late writes
 * PREPARE_*    to COMPLETE_*      every partition has its marker
 * any at rest  to DEAD            it has been idle for long
 * </pre>
 */
public enum TransactionState {
  EMPTY(0, "Empty"),
  ONGOING(1, "Ongoing"),
  PREPARE_COMMIT(2, "PrepareCommit"),
  PREPARE_ABORT(3, "PrepareAbort"),
  COMPLETE_COMMIT(4, "CompleteCommit"),
  COMPLETE_ABORT(5, "CompleteAbort"),
  DEAD(6, "Dead");

  final byte storedId;
  private final String wireName;

  TransactionState(int storedId, String wireName) {
    this.storedId = (byte) storedId;
    this.wireName = wireName;
  }

  static TransactionState fromStoredId(byte id) {
    return Stream.of(values())
        .filter(each -> each.storedId == id)
        .findAny()
        .orElseThrow(() -> new MalformedException("a transaction has the unknown status " + id));
  }

  /** Its name on the wire. */
  public String wireName() {
    return wireName;
  }

  /** Whether the outcome is decided, and markers are owed. */
  public boolean isPrepared() {
    return this == PREPARE_COMMIT || this == PREPARE_ABORT;
  }

  /** Whether no transaction is open or ending. */
  public boolean isIdle() {
    return this != ONGOING && !isPrepared();
  }

  boolean hasOutcome(boolean isCommit) {
    return isCommit
        ? this == PREPARE_COMMIT || this == COMPLETE_COMMIT
        : this == PREPARE_ABORT || this == COMPLETE_ABORT;
  }
}
