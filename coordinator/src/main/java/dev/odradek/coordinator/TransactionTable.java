package dev.odradek.coordinator;

import dev.odradek.coordinator.membership.Sizes;
import dev.odradek.coordinator.transaction.Status;
import dev.odradek.coordinator.transaction.Transaction;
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
  private static final int OPEN_BYTES = 500;

  private static final int PARTITION_BYTES = 80;

  /**
   * A producer whose id is forgotten has to start again, so one that was at work lately is spared.
   */
  private static final long MIN_IDLE_MS = 3_600_000;

  private final Budget budget;
  private final Budget.Account account;

  /** In the order of their last changes. */
  private final Map<String, Transaction> byId = new LinkedHashMap<>();

  TransactionTable(Budget budget) {
    this.budget = budget;
    account = budget.new Account();
  }

  Transaction get(String id) {
    return byId.getOrDefault(id, Transaction.ABSENT);
  }

  void put(String id, Transaction next) {
    Transaction last = get(id);
    byId.remove(id);
    if (next.status() != Status.DEAD) {
      byId.put(id, next);
    }
    account.charge(
        lastingBytes(id, next) - lastingBytes(id, last), activeBytes(next) - activeBytes(last));
  }

  private static long lastingBytes(String id, Transaction transaction) {
    return transaction.status() == Status.DEAD ? 0 : ID_BYTES + Sizes.of(id);
  }

  private static long activeBytes(Transaction transaction) {
    return transaction.partitions().isEmpty()
        ? 0
        : OPEN_BYTES
            + transaction.partitions().stream()
                .mapToLong(each -> PARTITION_BYTES + Sizes.of(each.topic()))
                .sum();
  }

  /** Whether the budget lets the id come to that state. An end of a transaction always fits. */
  boolean admits(String id, Transaction next) {
    Transaction last = get(id);
    return budget.admits(
        last.status() == Status.DEAD,
        lastingBytes(id, next) - lastingBytes(id, last),
        activeBytes(next) - activeBytes(last));
  }

  /**
   * The longest idle ids, enough of them to make up for a new one. None if it fits, or too few are
   * idle.
   */
  List<String> idsToMakeWayFor(String id, Transaction first, long wallMs) {
    long neededBytes = lastingBytes(id, first);
    if (byId.containsKey(id) || budget.fits(true, neededBytes, 0)) {
      return List.of();
    }
    List<String> idle = new ArrayList<>();
    for (Map.Entry<String, Transaction> each : byId.entrySet()) {
      if (wallMs - each.getValue().updatedMs() < MIN_IDLE_MS) {
        break;
      }
      if (each.getValue().status().isAtRest()) {
        idle.add(each.getKey());
        neededBytes -= lastingBytes(each.getKey(), each.getValue());
        if (neededBytes <= 0) {
          return idle;
        }
      }
    }
    return List.of();
  }

  Map<String, Transaction> copy() {
    return new HashMap<>(byId);
  }

  void close() {
    byId.clear();
    account.close();
  }
}
