package dev.odradek.coordinator.membership;

import static dev.odradek.protocol.ErrorCode.NONE;

import dev.odradek.coordinator.record.GroupRecord;
import dev.odradek.protocol.ErrorCode;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One event in a group's life: when it happens, and what is to be stored, answered and timed. */
public final class GroupOperation {
  public static final long NEVER = Long.MAX_VALUE;

  private record Continuation(Runnable work, @Nullable PendingResponse<?> pending) {}

  private final long nowMs;
  private final long wallMs;
  private List<GroupRecord> records = new ArrayList<>(0);
  private List<Continuation> continuations = new ArrayList<>(0);
  private final List<Consumer<ErrorCode>> responses = new ArrayList<>(1);
  private long timeoutCheckMs = NEVER;
  private @Nullable TxnProducer txnProducer;
  private @Nullable Rebalance rebalance;
  private boolean mustConfirmLeadership;
  private GrowthLimit growthLimit = (retainedBytes, activeBytes) -> true;

  public GroupOperation(long nowMs, long wallMs) {
    this.nowMs = nowMs;
    this.wallMs = wallMs;
  }

  /** The time for deadlines. */
  public long nowMs() {
    return nowMs;
  }

  /** The time for records. */
  public long wallMs() {
    return wallMs;
  }

  /** Of several causes in one step, the first counts. */
  public void recordRebalance(String cause) {
    rebalance = rebalance == null ? new Rebalance(wallMs, cause) : rebalance;
  }

  public @Nullable Rebalance rebalance() {
    return rebalance;
  }

  public void setGrowthLimit(GrowthLimit limit) {
    growthLimit = limit;
  }

  /** Whatever makes a group larger asks this first. */
  public GrowthLimit growthLimit() {
    return growthLimit;
  }

  public void append(GroupRecord record) {
    records.add(record);
  }

  /** Runs the work once the records so far are stored and applied, and not at all if that fails. */
  public void afterAppend(Runnable work) {
    continuations.add(new Continuation(work, null));
  }

  /** The same, for work that owes a reply. If it is not run, the reply gets the reason. */
  public void afterAppend(PendingResponse<?> pending, Runnable work) {
    continuations.add(new Continuation(work, pending));
  }

  /** Returns whether there was one. What it adds comes before the others, as in a nested call. */
  public boolean runNextContinuation() {
    if (continuations.isEmpty()) {
      return false;
    }
    List<Continuation> waiting = continuations;
    continuations = new ArrayList<>();
    waiting.remove(0).work().run();
    continuations.addAll(waiting);
    return true;
  }

  /** Makes the step's records part of a transaction. */
  public void appendInTransaction(TxnProducer producer) {
    txnProducer = producer;
  }

  public @Nullable TxnProducer txnProducer() {
    return txnProducer;
  }

  /** Has the answers wait until it is sure that no other broker has taken the group over. */
  public void confirmLeadership() {
    mustConfirmLeadership = true;
  }

  public boolean mustConfirmLeadership() {
    return mustConfirmLeadership;
  }

  /** The answer is sent only if the step's records, and all earlier ones, are committed. */
  public <R> void respond(PendingResponse<R> pending, R response) {
    responses.add(
        error ->
            pending
                .future()
                .complete(error == NONE ? response : pending.errorResponse().apply(error)));
  }

  public void reject(PendingResponse<?> pending, ErrorCode rejection) {
    responses.add(error -> pending.fail(rejection));
  }

  /**
   * Asks for the group's deadlines to be checked no later than {@code deadlineMs}, and returns it.
   */
  public long scheduleTimeoutCheck(long deadlineMs) {
    timeoutCheckMs = Math.min(timeoutCheckMs, deadlineMs);
    return deadlineMs;
  }

  public long timeoutCheckMs() {
    return timeoutCheckMs;
  }

  public List<GroupRecord> takeRecords() {
    List<GroupRecord> taken = records;
    records = new ArrayList<>(0);
    return taken;
  }

  public void sendResponses(ErrorCode writeError) {
    responses.forEach(response -> response.accept(writeError));
    for (Continuation skipped : continuations) {
      if (skipped.pending() != null) {
        skipped.pending().fail(writeError);
      }
    }
  }
}
