package dev.odradek.coordinator;

import dev.odradek.coordinator.membership.HeapSizes;
import dev.odradek.coordinator.runtime.CoordinatorBudget;
import dev.odradek.coordinator.transaction.TransactionMetadata;
import dev.odradek.coordinator.transaction.TransactionState;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;

/** The transactional ids of one shard, and the bytes that they are charged in the budget. */
final class TransactionTable {
  /** The heap of an id's metadata, its entries in the shard's maps, and its timer. */
  private static final int ID_BYTES = 360;

  /** The further heap of a transaction that has partitions, mostly its {@link TxnCompletion}. */
  private static final int OPEN_TRANSACTION_BYTES = 500;

  private static final int PARTITION_BYTES = 80;

  /**
   * An id that was used more recently is never evicted, because eviction is fatal to its producer.
   */
  private static final long MIN_IDLE_MS = 3_600_000;

  private final CoordinatorBudget budget;
  private final CoordinatorBudget.Account account;

  /** Ordered by last update, so the id that has been idle longest comes first. */
  private final Map<String, TransactionMetadata> byId = new LinkedHashMap<>();

  TransactionTable(CoordinatorBudget budget, CoordinatorBudget.Account account) {
    this.budget = budget;
    this.account = account;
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

  /**
   * Returns true if the budget has room for the id's next state. Ending a transaction adds nothing,
   * so it always fits.
   */
  boolean hasRoomFor(String id, TransactionMetadata next) {
    TransactionMetadata current = get(id);
    return budget.fitsOrWarn(
        current.state() == TransactionState.DEAD,
        retainedBytes(id, next) - retainedBytes(id, current),
        activeBytes(next) - activeBytes(current));
  }

  /**
   * Returns the longest idle ids whose eviction frees as much as a new id takes. The list is empty
   * if the id exists, if it fits anyway, or if too few ids are idle.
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

  void forEach(BiConsumer<String, TransactionMetadata> action) {
    byId.forEach(action);
  }

  void clear() {
    byId.clear();
  }
}
