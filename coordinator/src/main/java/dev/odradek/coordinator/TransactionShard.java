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

import dev.odradek.coordinator.transaction.TransactionMetadata;
import dev.odradek.coordinator.transaction.TransactionRecord;
import dev.odradek.coordinator.transaction.TransactionState;
import dev.odradek.coordinator.transaction.TransactionStateMachine;
import dev.odradek.coordinator.transaction.TxnTransition;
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
final class TransactionShard implements CoordinatorShard {
  private static final long RETRY_MS = 1000;

  /** What came of an event, and the end of the transaction if that is under way. */
  record Outcome(TxnTransition transition, CompletableFuture<Boolean> completed) {}

  private final CoordinatorLog log;
  private final int coordinatorEpoch;
  private final TransactionContext txnContext;
  private final Clock clock;
  private final Consumer<Throwable> onFailure;
  private final CoordinatorTimer timer;
  private final TransactionTable transactions;
  private final Map<String, TxnCompletion> completions = new HashMap<>();

  /** Of the ongoing transactions, by the clock that never steps. */
  private final Map<String, Long> deadlinesMs = new HashMap<>();

  private boolean isClosed;

  TransactionShard(
      CoordinatorLog log,
      int coordinatorEpoch,
      TransactionContext txnContext,
      Clock clock,
      CoordinatorBudget budget,
      Consumer<Throwable> onFailure) {
    transactions = new TransactionTable(budget);
    this.onFailure = onFailure;
    this.log = log;
    this.coordinatorEpoch = coordinatorEpoch;
    this.txnContext = txnContext;
    this.clock = clock;
    timer = new CoordinatorTimer(clock, this::checkDeadline);
  }

  @Override
  public CompletableFuture<Void> load() throws IOException {
    Map<String, TransactionMetadata> found = new LinkedHashMap<>();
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

  /** Its decision may not be told to anyone before {@link #whenCommitted}. */
  Outcome run(String id, Function<TransactionStateMachine, TxnTransition> event) {
    List<Runnable> sequels = new ArrayList<>(1);
    try {
      Outcome outcome = take(id, event, sequels);
      sequels.forEach(Runnable::run);
      return outcome;
    } catch (RuntimeException | Error e) {
      onFailure.accept(e);
      return new Outcome(TxnTransition.rejected(UNKNOWN_SERVER_ERROR), completedFuture(false));
    }
  }

  /** What is to be done once the lock is free is added to {@code sequels}. */
  private synchronized Outcome take(
      String id, Function<TransactionStateMachine, TxnTransition> event, List<Runnable> sequels) {
    if (isClosed) {
      return new Outcome(TxnTransition.rejected(NOT_COORDINATOR), completedFuture(false));
    }
    try {
      TransactionMetadata now = transactions.get(id);
      TxnTransition transition =
          event.apply(
              new TransactionStateMachine(now, clock.wallMs(), txnContext.newProducerIds()));
      if (!transition.transaction().equals(now)) {
        ErrorCode error = store(id, transition.transaction(), sequels);
        transition = error == NONE ? transition : TxnTransition.rejected(error);
      }
      TxnCompletion ending = completions.get(id);
      return new Outcome(
          transition, ending == null ? completedFuture(true) : ending.whenCompleted());
    } catch (RuntimeException | Error e) {
      isClosed = true; // The change may be half made, so no other may follow.
      throw e;
    }
  }

  /** Returns what the client is told if the state cannot be stored, and otherwise NONE. */
  private ErrorCode store(String id, TransactionMetadata next, List<Runnable> sequels) {
    List<String> idle = transactions.idsToEvictFor(id, next, clock.wallMs());
    if (idle.isEmpty() && !transactions.hasRoomFor(id, next)) {
      return POLICY_VIOLATION;
    }
    List<TransactionRecord> records = new ArrayList<>(1);
    idle.forEach(each -> records.add(new TransactionRecord(each, TransactionMetadata.ABSENT)));
    records.add(new TransactionRecord(id, next));
    ErrorCode error = log.append(records, null);
    if (error != NONE) {
      return forClients(error);
    }
    records.forEach(record -> sequels.add(enter(record.transactionalId(), record.transaction())));
    return NONE;
  }

  /** Returns what is to be done once the lock is free. */
  private Runnable enter(String id, TransactionMetadata next) {
    transactions.put(id, next);
    completions.remove(id);
    if (next.state() == TransactionState.ONGOING) {
      long ageMs = Math.max(0, clock.wallMs() - next.startedMs());
      timer.scheduleNoLaterThan(
          id,
          deadlinesMs.computeIfAbsent(id, key -> clock.monotonicMs() + next.timeoutMs() - ageMs));
    } else {
      deadlinesMs.remove(id);
    }
    if (!next.state().isPrepared()) {
      return () -> {};
    }
    var ending =
        new TxnCompletion(
            next.marker(coordinatorEpoch),
            log,
            txnContext,
            clock,
            () -> run(id, TransactionStateMachine::complete).transition().error() == NONE);
    completions.put(id, ending);
    return () -> ending.sendMarkers(next.partitions());
  }

  private void checkDeadline(String id) {
    run(
        id,
        stateMachine -> {
          long nowMs = clock.monotonicMs();
          long deadlineMs = deadlinesMs.getOrDefault(id, Long.MAX_VALUE);
          timer.scheduleNoLaterThan(
              id, nowMs < deadlineMs ? deadlineMs : nowMs + RETRY_MS); // The abort may fail.
          return nowMs < deadlineMs ? stateMachine.unchanged(NONE) : stateMachine.abortOnTimeout();
        });
  }

  /** Gives the decision once the log holds it safely, or else the reason why it does not. */
  CompletableFuture<TxnTransition> whenCommitted(
      TxnTransition transition, boolean needsLatestState) {
    return Futures.resumedOn(
            txnContext.executor(),
            needsLatestState ? log.whenCommittedAndStillLeader() : log.whenCommitted())
        .thenApply(error -> error == NONE ? transition : TxnTransition.rejected(forClients(error)));
  }

  /** Producers give up on an error that they do not expect. */
  private static ErrorCode forClients(ErrorCode logError) {
    return switch (logError) {
      case NOT_LEADER_OR_FOLLOWER, KAFKA_STORAGE_ERROR -> NOT_COORDINATOR;
      case RECORD_LIST_TOO_LARGE -> UNKNOWN_SERVER_ERROR;
      default -> COORDINATOR_NOT_AVAILABLE;
    };
  }

  synchronized Map<String, TransactionMetadata> all() {
    return transactions.copy();
  }

  @Override
  public void close() {
    List<TxnCompletion> unfinished;
    synchronized (this) {
      isClosed = true;
      timer.cancelAll();
      unfinished = List.copyOf(completions.values());
      transactions.close();
    }
    unfinished.forEach(TxnCompletion::cancel);
  }
}
