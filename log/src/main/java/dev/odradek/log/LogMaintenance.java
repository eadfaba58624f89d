package dev.odradek.log;

import dev.odradek.log.segment.CleanerStagingDir;
import dev.odradek.log.segment.LogSegment;
import java.io.IOException;
import java.io.SyncFailedException;
import java.util.List;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.UnaryOperator;

/** Removes and replaces a log's segments, for one task at a time. */
public final class LogMaintenance {
  /** Work that needs the log's closed segments to stay as it leaves them. */
  public interface Task {
    void run() throws IOException;
  }

  private static final class PreemptedException extends IOException {}

  private final PartitionLog log;
  private final LogResources resources;
  private final ReentrantLock lock = new ReentrantLock(true);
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

  /** Waits for its turn. It fails if the log is closed, before or meanwhile. */
  public void run(Task task) throws IOException {
    while (!attempt(task)) {}
  }

  /** Has a long task give way. That one starts again later. */
  void runPreempting(Task task) throws IOException {
    isPreemptionRequested = true;
    try {
      run(task);
    } finally {
      isPreemptionRequested = false;
    }
  }

  /** A long task calls this now and then, at points where it can be given up. */
  public void checkNotPreempted() throws IOException {
    log.checkOpen();
    if (isPreemptionRequested) {
      throw new PreemptedException();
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
      log.fail(e);
      throw e;
    } finally {
      lock.unlock();
    }
  }

  /** Does nothing if another task is under way. */
  public void runUnlessBusy(Task task) throws IOException {
    if (lock.tryLock()) {
      try {
        attempt(task);
      } finally {
        lock.unlock();
      }
    }
  }

  /** Once the log is closed and this has returned, no task touches its folder again. */
  @SuppressWarnings("LockNotBeforeTry") // Nothing runs under it.
  public void awaitIdle() {
    lock.lock();
    lock.unlock();
  }

  /** Stores the change before it is seen. It needs no turn. */
  public void updateMarks(UnaryOperator<LogMarks> change) throws IOException {
    log.withFileLock(
        () -> {
          LogMarks next = change.apply(marks);
          if (!next.equals(marks)) {
            next.write(log.dir());
            marks = next;
          }
        });
  }

  /** Hides the records below a committed offset for good. Their segments are left to retention. */
  public void deleteRecordsBefore(long offset) throws IOException {
    updateMarks(current -> current.withLogStartOffset(offset));
    log.advanceLogStartOffset(offset);
  }

  /** Starts a new segment, unless {@code active} is no longer the last. */
  public void roll(LogSegment active) throws IOException {
    synchronized (log.fileLock) {
      synchronized (log) {
        log.checkOpen();
        if (active.equals(log.view().activeSegment())) {
          log.roll(log.view().logEndOffset());
        }
      }
    }
  }

  /** The age of the active segment's first record. Its file's time is that of the last. */
  public long activeSegmentAgeMs(LogSegment active) throws IOException {
    long ageMs = resources().clock().wallMs() - active.firstTimeMs();
    synchronized (log) {
      return active.bounds().firstTimestamp() < 0
          ? Math.max(ageMs, log.rollPolicy.activeForMs())
          : ageMs;
    }
  }

  /**
   * Stores the producers and epochs of the closed segments, before any of their records goes. On a
   * full disk it fails with a warning, since only going on can make room.
   */
  public void checkpointClosedSegments() {
    log.writePendingCheckpoint();
    if (!log.view().closedSegments().stream().allMatch(LogSegment::isSummarized)) {
      log.scheduleCheckpoint();
      log.writePendingCheckpoint();
    }
  }

  /** Lets the next segment start at {@code offset}, without a restart taking the gap for a loss. */
  public void allowGapUntil(long offset) throws IOException {
    runPreempting(
        () -> {
          LogSegment active = log.view().activeSegment();
          if (active != null) {
            log.withFileLock(active::fsyncLogFile);
          }
          checkpointClosedSegments();
          updateMarks(current -> current.withGapsUntil(offset));
        });
  }

  /** Deletes that many closed segments. */
  void deleteOldest(int count) throws IOException {
    checkpointClosedSegments();
    List<LogSegment> deleted = List.copyOf(log.view().segments().subList(0, count));
    LogSegment firstRemaining = log.view().segments().get(count);
    log.withFileLock(
        () -> {
          // Its name is about to be all that tells where the log starts and, if it is empty, ends.
          firstRemaining.fsyncLogFile();
          log.dir().fsyncTopicIdAndDirectory();
          log.advanceLogStartOffset(firstRemaining.baseOffset());
          log.replaceSegments(deleted, List.of(), log.dir());
          deleted.forEach(LogSegment::close);
        });
    for (LogSegment segment : deleted) {
      segment.delete();
      resources.disk().fsyncDirectory(log.dir().path()); // A power cut must not leave a hole.
    }
  }

  /**
   * Takes a segment from the workshop, and puts it in the place of the closed ones it was made of.
   */
  public void swapIn(LogSegment cleaned, List<LogSegment> replaced, long untilOffset)
      throws IOException {
    CleanerStagingDir stagingDir = log.dir().stagingDir();
    boolean isServed = false;
    try {
      stagingDir.prepare(cleaned);
      hasUnfinishedSwap = true;
      synchronized (log.fileLock) {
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
