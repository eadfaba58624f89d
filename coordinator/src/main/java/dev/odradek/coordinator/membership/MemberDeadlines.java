package dev.odradek.coordinator.membership;

/**
 * By when a member of a consumer or streams group has to send its next heartbeat, and to finish its
 * step of a rebalance. They are not stored, so a new coordinator starts them again.
 */
public final class MemberDeadlines {
  private static final int RETRY_MS = 1000;

  private long sessionMs = GroupOperation.NEVER;
  private long rebalanceMs = GroupOperation.NEVER;

  public void renewSession(int timeoutMs, GroupOperation operation) {
    sessionMs = operation.scheduleTimeoutCheck(operation.nowMs() + timeoutMs);
  }

  /** Starts the rebalance timeout. If it is already running, its deadline stays. */
  public void startRebalanceTimeout(int timeoutMs, GroupOperation operation) {
    rebalanceMs =
        operation.scheduleTimeoutCheck(Math.min(rebalanceMs, operation.nowMs() + timeoutMs));
  }

  public void cancelRebalanceTimeout() {
    rebalanceMs = GroupOperation.NEVER;
  }

  /**
   * Returns true if a deadline has passed. Either way it schedules the next check, so that a
   * removal whose append fails is tried again.
   */
  public boolean checkExpired(GroupOperation operation) {
    long deadlineMs = Math.min(sessionMs, rebalanceMs);
    boolean isExpired = deadlineMs <= operation.nowMs();
    operation.scheduleTimeoutCheck(isExpired ? operation.nowMs() + RETRY_MS : deadlineMs);
    return isExpired;
  }
}
