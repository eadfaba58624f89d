package dev.odradek.coordinator;

import static dev.odradek.protocol.ErrorCode.COORDINATOR_NOT_AVAILABLE;
import static dev.odradek.protocol.ErrorCode.KAFKA_STORAGE_ERROR;
import static dev.odradek.protocol.ErrorCode.NONE;
import static dev.odradek.protocol.ErrorCode.NOT_COORDINATOR;
import static dev.odradek.protocol.ErrorCode.NOT_LEADER_OR_FOLLOWER;
import static dev.odradek.protocol.ErrorCode.POLICY_VIOLATION;
import static dev.odradek.protocol.ErrorCode.RECORD_LIST_TOO_LARGE;
import static dev.odradek.protocol.ErrorCode.UNKNOWN_SERVER_ERROR;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.odradek.coordinator.transaction.Decision;
import dev.odradek.coordinator.transaction.Rules;
import dev.odradek.coordinator.transaction.Status;
import dev.odradek.coordinator.transaction.Transaction;
import dev.odradek.coordinator.transaction.TransactionRecord;
import dev.odradek.platform.Clock;
import dev.odradek.platform.Futures;
import dev.odradek.protocol.ErrorCode;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * The transactional ids of one partition of {@code __transaction_state}.
 *
 * <p>A new state counts as soon as it is appended, but neither an answer nor a marker leaves until
 * the log is committed up to there.
 */
final class TransactionShard implements Shard {
  private static final long RETRY_MS = 1000;

  /** What came of an event, and the end of the transaction if that is under way. */
  record Outcome(Decision decision, CompletableFuture<Boolean> ended) {}

  private final CoordinatorLog log;
  private final int coordinatorEpoch;
  private final TransactionTools tools;
  private final Clock clock;
  private final Consumer<Throwable> onFailure;
  private final Alarms alarms;
  private final TransactionTable transactions;
  private final Map<String, Ending> endings = new HashMap<>();

  /** Of the ongoing transactions, by the clock that never steps. */
  private final Map<String, Long> deadlinesMs = new HashMap<>();

  private boolean isClosed;

  TransactionShard(
      CoordinatorLog log,
      int coordinatorEpoch,
      TransactionTools tools,
      Clock clock,
      Budget budget,
      Consumer<Throwable> onFailure) {
    transactions = new TransactionTable(budget);
    this.onFailure = onFailure;
    this.log = log;
    this.coordinatorEpoch = coordinatorEpoch;
    this.tools = tools;
    this.clock = clock;
    alarms = new Alarms(clock, this::checkDeadline);
  }

  @Override
  public CompletableFuture<Void> load() throws IOException {
    Map<String, Transaction> found = new LinkedHashMap<>();
    log.replay(
        (key, value, producerId) -> {
          TransactionRecord record = TransactionRecord.decode(key, value);
          found.remove(record.transactionalId()); // The order is that of the last changes.
          if (value != null) {
            found.put(record.transactionalId(), record.transaction());
          }
        },
        marker -> {});
    List<Runnable> resumptions = new ArrayList<>();
    synchronized (this) {
      if (!isClosed) {
        found.forEach((id, transaction) -> resumptions.add(enter(id, transaction)));
      }
    }
    resumptions.forEach(Runnable::run);
    return completedFuture(null);
  }

  /** Its decision may not be told to anyone before {@link #whenSafe}. */
  Outcome run(String id, Function<Rules, Decision> event) {
    List<Runnable> sequels = new ArrayList<>(1);
    try {
      Outcome outcome = take(id, event, sequels);
      sequels.forEach(Runnable::run);
      return outcome;
    } catch (RuntimeException | Error e) {
      onFailure.accept(e);
      return new Outcome(Decision.refused(UNKNOWN_SERVER_ERROR), completedFuture(false));
    }
  }

  /** What is to be done once the lock is free is added to {@code sequels}. */
  private synchronized Outcome take(
      String id, Function<Rules, Decision> event, List<Runnable> sequels) {
    if (isClosed) {
      return new Outcome(Decision.refused(NOT_COORDINATOR), completedFuture(false));
    }
    try {
      Transaction now = transactions.get(id);
      Decision decision = event.apply(new Rules(now, clock.wallMs(), tools.freshIds()));
      if (!decision.transaction().equals(now)) {
        ErrorCode error = store(id, decision.transaction(), sequels);
        decision = error == NONE ? decision : Decision.refused(error);
      }
      Ending ending = endings.get(id);
      return new Outcome(decision, ending == null ? completedFuture(true) : ending.whenOver());
    } catch (RuntimeException | Error e) {
      isClosed = true; // The change may be half made, so no other may follow.
      throw e;
    }
  }

  /** Returns what the client is told if the state cannot be stored, and otherwise NONE. */
  private ErrorCode store(String id, Transaction next, List<Runnable> sequels) {
    List<String> idle = transactions.idsToMakeWayFor(id, next, clock.wallMs());
    if (idle.isEmpty() && !transactions.admits(id, next)) {
      return POLICY_VIOLATION;
    }
    List<TransactionRecord> records = new ArrayList<>(1);
    idle.forEach(each -> records.add(new TransactionRecord(each, Transaction.ABSENT)));
    records.add(new TransactionRecord(id, next));
    ErrorCode error = log.append(records, null);
    if (error != NONE) {
      return forClients(error);
    }
    records.forEach(record -> sequels.add(enter(record.transactionalId(), record.transaction())));
    return NONE;
  }

  /** Returns what is to be done once the lock is free. */
  private Runnable enter(String id, Transaction next) {
    transactions.put(id, next);
    endings.remove(id);
    if (next.status() == Status.ONGOING) {
      long ageMs = Math.max(0, clock.wallMs() - next.startedMs());
      alarms.ringBy(
          id,
          deadlinesMs.computeIfAbsent(id, key -> clock.monotonicMs() + next.timeoutMs() - ageMs));
    } else {
      deadlinesMs.remove(id);
    }
    if (!next.status().isEnding()) {
      return () -> {};
    }
    var ending =
        new Ending(
            next.marker(coordinatorEpoch),
            log,
            tools,
            clock,
            () -> run(id, Rules::complete).decision().error() == NONE);
    endings.put(id, ending);
    return () -> ending.attempt(next.partitions());
  }

  private void checkDeadline(String id) {
    run(
        id,
        rules -> {
          long nowMs = clock.monotonicMs();
          long deadlineMs = deadlinesMs.getOrDefault(id, Long.MAX_VALUE);
          alarms.ringBy(
              id, nowMs < deadlineMs ? deadlineMs : nowMs + RETRY_MS); // The abort may fail.
          return nowMs < deadlineMs ? rules.unchanged(NONE) : rules.timeOut();
        });
  }

  /** Gives the decision once the log holds it safely, or else the reason why it does not. */
  CompletableFuture<Decision> whenSafe(Decision decision, boolean needsLatestState) {
    return Futures.resumedOn(
            tools.threads(), needsLatestState ? log.whenCurrent() : log.whenCommitted())
        .thenApply(error -> error == NONE ? decision : Decision.refused(forClients(error)));
  }

  /** Producers give up on an error that they do not expect. */
  private static ErrorCode forClients(ErrorCode logError) {
    return switch (logError) {
      case NOT_LEADER_OR_FOLLOWER, KAFKA_STORAGE_ERROR -> NOT_COORDINATOR;
      case RECORD_LIST_TOO_LARGE -> UNKNOWN_SERVER_ERROR;
      default -> COORDINATOR_NOT_AVAILABLE;
    };
  }

  synchronized Map<String, Transaction> all() {
    return transactions.copy();
  }

  @Override
  public void close() {
    List<Ending> unfinished;
    synchronized (this) {
      isClosed = true;
      alarms.cancelAll();
      unfinished = List.copyOf(endings.values());
      transactions.close();
    }
    unfinished.forEach(Ending::abandon);
  }
}
