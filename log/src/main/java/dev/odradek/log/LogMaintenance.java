package dev.odradek.log;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.odradek.log.segment.CleanerStagingDir;
import dev.odradek.log.segment.LogSegment;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.io.SyncFailedException;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.UnaryOperator;

/**
 * Removes and replaces a log's segments. Retention, the cleaner, a log dir move and truncation each
 * run as a task under this class's lock, so only one of them works on a log at a time, while
 * appends and reads continue.
 *
 * <p>A follower cannot fetch until its truncation is done, so a truncation preempts a long task:
 * that task's next {@link #checkNotPreempted} throws, and the task starts again later.
 *
 * <p>A new list of segments is always published before the old segments are closed. A reader that
 * meets a closed file therefore finds a newer view to retry on.
 */
public final class LogMaintenance {
  /** Work on a log's files. */
  public interface Task {
    void run() throws IOException;
  }

  private static final class PreemptedException extends IOException {}

  /** How soon a throttled task notices a changed rate or a closed log. */
  private static final long THROTTLE_CHECK_INTERVAL_MS = 20;

  private final PartitionLog log;
  private final LogResources resources;
  private final ReentrantLock lock = new ReentrantLock(true);
  private final Semaphore preemptions = new Semaphore(0);
  private volatile boolean isPreemptionRequested;
  private volatile LogMarks marks;
  private boolean hasUnfinishedSwap;

  LogMaintenance(PartitionLog log, LogResources resources, LogMarks marks) {
    this.log = log;
    this.resources = resources;
    this.marks = marks;
  }

  public LogResources resources() {
    return resources;
  }

  public LogMarks marks() {
    return marks;
  }

  /**
   * Runs the task under the maintenance lock, and again if it is preempted. It fails if the log is
   * closed, before or meanwhile.
   */
  public void run(Task task) throws IOException {
    while (!attempt(task)) {}
  }

  /** Preempts the running task, if there is one, and runs this one. */
  void runPreempting(Task task) throws IOException {
    isPreemptionRequested = true;
    preemptions.release();
    try {
      run(task);
    } finally {
      isPreemptionRequested = false;
      preemptions.drainPermits();
    }
  }

  /**
   * Throws if the log is closed or another task is waiting to preempt this one. A long task calls
   * this wherever it can safely be abandoned.
   */
  public void checkNotPreempted() throws IOException {
    log.checkOpen();
    if (isPreemptionRequested) {
      throw new PreemptedException();
    }
  }

  /**
   * Records what the running task has read or written, and waits until the throttle allows more.
   * Like {@link #checkNotPreempted}, it throws when the task has to be abandoned.
   */
  public void awaitThrottle(IoThrottle throttle, long sizeBytes) throws IOException {
    checkNotPreempted();
    for (long waitMs = throttle.recordAndGetWaitMs(sizeBytes);
        waitMs > 0;
        waitMs = throttle.recordAndGetWaitMs(0)) {
      try {
        preemptions.tryAcquire(Math.min(waitMs, THROTTLE_CHECK_INTERVAL_MS), MILLISECONDS);
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        throw new InterruptedIOException("it was interrupted while it was throttled");
      }
      checkNotPreempted();
    }
  }

  private boolean attempt(Task task) throws IOException {
    lock.lock();
    try {
      log.checkOpen();
      if (hasUnfinishedSwap) {
        throw new IOException(
            "a compacted segment could not be put in place; a restart finishes that");
      }
      task.run();
      return true;
    } catch (PreemptedException e) {
      return false;
    } catch (SyncFailedException e) {
      log.fsyncGuard.fail(e);
      throw e;
    } finally {
      lock.unlock();
    }
  }

  /** Runs the task unless another is running. It is not repeated if it is preempted. */
  public void runUnlessBusy(Task task) throws IOException {
    if (lock.tryLock()) {
      try {
        attempt(task);
      } finally {
        lock.unlock();
      }
    }
  }

  /**
   * Waits for the running task. If the log is closed, no task touches its directory after this
   * returns.
   */
  @SuppressWarnings("LockNotBeforeTry") // Nothing runs under the lock.
  public void awaitIdle() {
    lock.lock();
    lock.unlock();
  }

  /** Returns true if no task is running. If the log is closed, none can start. */
  public boolean isIdle() {
    return !lock.isLocked();
  }

  /**
   * Changes the log marks, and makes the change durable before it is visible. The caller does not
   * need the maintenance lock.
   */
  public void updateMarks(UnaryOperator<LogMarks> change) throws IOException {
    log.fsyncGuard.run(
        () -> {
          LogMarks next = change.apply(marks);
          if (!next.equals(marks)) {
            next.write(log.dir());
            marks = next;
          }
        });
  }

  /**
   * Durably advances the log start offset to a committed offset. Retention deletes the segments
   * later.
   */
  public void deleteRecordsBefore(long offset) throws IOException {
    updateMarks(current -> current.withLogStartOffset(offset));
    log.advanceLogStartOffset(offset);
  }

  /**
   * Does what {@link #deleteRecordsBefore} does, for a log in which later records stand in for the
   * deleted ones. Those are fsynced first, or a power loss could leave neither.
   */
  public void deleteSupersededRecordsBefore(long offset) throws IOException {
    run(
        () ->
            log.fsyncGuard.run(
                () -> {
                  for (LogSegment segment : log.view().segmentsFrom(offset)) {
                    segment.fsyncLogFile();
                  }
                  log.dir().fsyncTopicIdAndDirectory();
                }));
    deleteRecordsBefore(offset);
  }

  /** Rolls a new segment, unless {@code active} has already been rolled. */
  public void roll(LogSegment active) throws IOException {
    synchronized (log.fsyncGuard) {
      synchronized (log) {
        log.checkOpen();
        if (active.equals(log.view().activeSegment())) {
          log.roll(log.view().logEndOffset());
        }
      }
    }
  }

  /** Returns when the segment's first record was made, by the broker's clock. */
  public long firstTimeMs(LogSegment segment) throws IOException {
    return resources
        .recordTimes()
        .brokerTimeMs(log.dir(), segment.baseOffset(), segment.firstTimeMs());
  }

  /** Returns when the segment's newest record was made, by the broker's clock. */
  public long latestTimeMs(LogSegment segment) throws IOException {
    return resources
        .recordTimes()
        .brokerTimeMs(log.dir(), segment.bounds().nextOffset() - 1, segment.latestTimeMs());
  }

  /**
   * Returns the age of the active segment's first record. Without timestamps the file's time tells
   * only of the last record, so the time since the roll counts too.
   */
  public long activeSegmentAgeMs(LogSegment active) throws IOException {
    long ageMs = resources().clock().wallMs() - firstTimeMs(active);
    synchronized (log) {
      return active.bounds().firstTimestamp() < 0
          ? Math.max(ageMs, log.rollPolicy.activeForMs())
          : ageMs;
    }
  }

  /**
   * Checkpoints the closed segments, so that their producer state and leader epochs outlive their
   * records. Only a failed fsync is thrown, as it ends the log. Any other failure is logged,
   * because on a full disk retention has to go on to make room.
   */
  public void checkpointClosedSegments() throws IOException {
    log.checkpoints.writeForClosedSegments();
    log.fsyncGuard.checkNotFailed();
  }

  /**
   * Lets the next segment start at {@code offset}, without recovery taking the gap for lost writes.
   */
  public void allowGapUntil(long offset) throws IOException {
    runPreempting(
        () -> {
          LogSegment active = log.view().activeSegment();
          if (active != null) {
            log.fsyncGuard.run(active::fsyncLogFile);
          }
          checkpointClosedSegments();
          updateMarks(current -> current.withGapsUntil(offset));
        });
  }

  /** Deletes that many of the oldest segments, which must not include the active one. */
  void deleteOldest(int count) throws IOException {
    checkpointClosedSegments();
    List<LogSegment> deleted = List.copyOf(log.view().segments().subList(0, count));
    LogSegment firstRemaining = log.view().segments().get(count);
    log.fsyncGuard.run(
        () -> {
          // The first remaining segment must be on disk, because its name is about to be the only
          // record of the log start offset and, if it is empty, of the log end offset.
          firstRemaining.fsyncLogFile();
          log.dir().fsyncTopicIdAndDirectory();
          log.advanceLogStartOffset(firstRemaining.baseOffset());
          log.replaceSegments(deleted, List.of(), log.dir());
          deleted.forEach(LogSegment::close);
        });
    for (LogSegment segment : deleted) {
      segment.delete();
      // Deletions are fsynced in order, so that a power loss cannot leave a hole in the log.
      resources.disk().fsyncDirectory(log.dir().path());
    }
  }

  /**
   * Replaces closed segments with the cleaned segment that was built from them in the staging
   * directory. {@link CleanerStagingDir} explains how that survives a crash.
   */
  public void swapIn(LogSegment cleaned, List<LogSegment> replaced, long untilOffset)
      throws IOException {
    CleanerStagingDir stagingDir = log.dir().stagingDir();
    boolean isServed = false;
    try {
      stagingDir.prepare(cleaned);
      hasUnfinishedSwap = true;
      synchronized (log.fsyncGuard) {
        stagingDir.commit(untilOffset);
        log.replaceSegments(replaced, List.of(cleaned), log.dir());
        isServed = true;
        replaced.forEach(LogSegment::close);
        cleaned.moveTo(log.dir().path());
      }
      stagingDir.completeSwap(cleaned.baseOffset(), untilOffset);
      hasUnfinishedSwap = false;
    } finally {
      if (!isServed) {
        cleaned.close();
        stagingDir.removeSwapFile(untilOffset);
        hasUnfinishedSwap = false;
      }
    }
  }
}
