package dev.odradek.coordinator.membership;

import static dev.odradek.protocol.ErrorCode.NONE;

import dev.odradek.coordinator.record.GroupRecord;
import dev.odradek.protocol.ErrorCode;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One event in a group's life: when it happens, and what is to be stored, answered and timed. */
public final class Step {
  public static final long NEVER = Long.MAX_VALUE;

  private record Sequel(Runnable work, @Nullable Reply<?> reply) {}

  private final long nowMs;
  private final long wallMs;
  private List<GroupRecord> records = new ArrayList<>(0);
  private List<Sequel> sequels = new ArrayList<>(0);
  private final List<Consumer<ErrorCode>> answers = new ArrayList<>(1);
  private long wakeMs = NEVER;
  private @Nullable Sponsor sponsor;
  private @Nullable Rebalance rebalance;
  private boolean needsLatestState;
  private Room room = (lastingBytes, activeBytes) -> true;

  public Step(long nowMs, long wallMs) {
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
  public void rebalanceBecause(String cause) {
    rebalance = rebalance == null ? new Rebalance(wallMs, cause) : rebalance;
  }

  public @Nullable Rebalance rebalance() {
    return rebalance;
  }

  public void limitTo(Room roomOfGroup) {
    room = roomOfGroup;
  }

  /** Whatever makes a group larger asks this first. */
  public Room room() {
    return room;
  }

  public void store(GroupRecord record) {
    records.add(record);
  }

  /** Runs the work once the records so far are stored and applied, and not at all if that fails. */
  public void then(Runnable work) {
    sequels.add(new Sequel(work, null));
  }

  /** The same, for work that owes a reply. If it is not run, the reply gets the reason. */
  public void then(Reply<?> reply, Runnable work) {
    sequels.add(new Sequel(work, reply));
  }

  /** Returns whether there was one. What it adds comes before the others, as in a nested call. */
  public boolean runSequel() {
    if (sequels.isEmpty()) {
      return false;
    }
    List<Sequel> waiting = sequels;
    sequels = new ArrayList<>();
    waiting.remove(0).work().run();
    sequels.addAll(waiting);
    return true;
  }

  /** Makes the step's records part of a transaction. */
  public void storeIn(Sponsor transaction) {
    sponsor = transaction;
  }

  public @Nullable Sponsor sponsor() {
    return sponsor;
  }

  /** Has the answers wait until it is sure that no other broker has taken the group over. */
  public void insistOnLatestState() {
    needsLatestState = true;
  }

  public boolean needsLatestState() {
    return needsLatestState;
  }

  /** The answer is sent only if the step's records, and all earlier ones, are committed. */
  public <R> void answer(Reply<R> reply, R response) {
    answers.add(
        error -> reply.future().complete(error == NONE ? response : reply.refusal().apply(error)));
  }

  public void refuse(Reply<?> reply, ErrorCode refusal) {
    answers.add(error -> reply.refuse(refusal));
  }

  /**
   * Asks for the group's deadlines to be checked no later than {@code deadlineMs}, and returns it.
   */
  public long wakeAt(long deadlineMs) {
    wakeMs = Math.min(wakeMs, deadlineMs);
    return deadlineMs;
  }

  public long wakeMs() {
    return wakeMs;
  }

  public List<GroupRecord> takeRecords() {
    List<GroupRecord> taken = records;
    records = new ArrayList<>(0);
    return taken;
  }

  public void sendAnswers(ErrorCode writeOutcome) {
    answers.forEach(answer -> answer.accept(writeOutcome));
    for (Sequel skipped : sequels) {
      if (skipped.reply() != null) {
        skipped.reply().refuse(writeOutcome);
      }
    }
  }
}
