package dev.odradek.coordinator;

import dev.odradek.coordinator.membership.HeapSizes;
import dev.odradek.coordinator.transaction.TransactionMetadata;
import dev.odradek.coordinator.transaction.TransactionState;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The transactional ids of one shard, and what they are charged. */
final class TransactionTable {
  /** An id's state, its entries in the shard's maps, and its timer. */
  private static final int ID_BYTES = 360;

  /** What sees a transaction to its end. */
  private static final int OPEN_TRANSACTION_BYTES = 500;

  private static final int PARTITION_BYTES = 80;

  /**
   * A producer whose id is forgotten has to start again, so one that was at work lately is spared.
   */
  private static final long MIN_IDLE_MS = 3_600_000;

  private final CoordinatorBudget budget;
  private final CoordinatorBudget.Account account;

  /** In the order of their last changes. */
  private final Map<String, TransactionMetadata> byId = new LinkedHashMap<>();

  TransactionTable(CoordinatorBudget budget) {
    this.budget = budget;
    account = budget.new Account();
  }

  TransactionMetadata get(String id) {
    return byId.getOrDefault(id, TransactionMetadata.ABSENT);
  }

  void put(String id, TransactionMetadata next) {
    TransactionMetadata current = get(id);
    byId.remove(id);
    if (next.state() != TransactionState.DEAD) {
      byId.put(id, next);
    }
    account.charge(
        retainedBytes(id, next) - retainedBytes(id, current),
        activeBytes(next) - activeBytes(current));
  }

  private static long retainedBytes(String id, TransactionMetadata transaction) {
    return transaction.state() == TransactionState.DEAD ? 0 : ID_BYTES + HeapSizes.of(id);
  }

  private static long activeBytes(TransactionMetadata transaction) {
    return transaction.partitions().isEmpty()
        ? 0
        : OPEN_TRANSACTION_BYTES
            + transaction.partitions().stream()
                .mapToLong(each -> PARTITION_BYTES + HeapSizes.of(each.topic()))
                .sum();
  }

  /** Whether the budget lets the id come to that state. An end of a transaction always fits. */
  boolean hasRoomFor(String id, TransactionMetadata next) {
    TransactionMetadata current = get(id);
    return budget.fitsOrWarn(
        current.state() == TransactionState.DEAD,
        retainedBytes(id, next) - retainedBytes(id, current),
        activeBytes(next) - activeBytes(current));
  }

  /**
   * The longest idle ids, enough of them to make up for a new one. None if it fits, or too few are
   * idle.
   */
  List<String> idsToEvictFor(String id, TransactionMetadata initial, long wallMs) {
    long neededBytes = retainedBytes(id, initial);
    if (byId.containsKey(id) || budget.fits(true, neededBytes, 0)) {
      return List.of();
    }
    List<String> idle = new ArrayList<>();
    for (Map.Entry<String, TransactionMetadata> each : byId.entrySet()) {
      if (wallMs - each.getValue().updatedMs() < MIN_IDLE_MS) {
        break;
      }
      if (each.getValue().state().isIdle()) {
        idle.add(each.getKey());
        neededBytes -= retainedBytes(each.getKey(), each.getValue());
        if (neededBytes <= 0) {
          return idle;
        }
      }
    }
    return List.of();
  }

  Map<String, TransactionMetadata> copy() {
    return new HashMap<>(byId);
  }

  void close() {
    byId.clear();
    account.close();
  }
}
