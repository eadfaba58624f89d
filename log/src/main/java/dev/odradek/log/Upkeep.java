package dev.odradek.log;

import dev.odradek.log.segment.Segment;
import dev.odradek.log.segment.Workshop;
import java.io.IOException;
import java.io.SyncFailedException;
import java.util.List;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.UnaryOperator;

/** Removes and replaces a log's segments, for one task at a time. */
public final class Upkeep {
  /** Work that needs the log's closed segments to stay as it leaves them. */
  public interface Task {
    void run() throws IOException;
  }

  private static final class GaveWayException extends IOException {}

  private final PartitionLog log;
  private final LogContext context;
  private final ReentrantLock turn = new ReentrantLock(true);
  private volatile boolean isTurnWanted;
  private volatile Marks marks;
  private boolean hasUnfinishedSwap;

  Upkeep(PartitionLog log, LogContext context, Marks marks) {
    this.log = log;
    this.context = context;
    this.marks = marks;
  }

  public LogContext context() {
    return context;
  }

  public Marks marks() {
    return marks;
  }

  /** Waits for its turn. It fails if the log is closed, before or meanwhile. */
  public void run(Task task) throws IOException {
    while (!attempt(task)) {}
  }

  /** Has a long task give way. That one starts again later. */
  void runAtOnce(Task task) throws IOException {
    isTurnWanted = true;
    try {
      run(task);
    } finally {
      isTurnWanted = false;
    }
  }

  /** A long task calls this now and then, at points where it can be given up. */
  public void checkTurn() throws IOException {
    log.checkOpen();
    if (isTurnWanted) {
      throw new GaveWayException();
    }
  }

  private boolean attempt(Task task) throws IOException {
    turn.lock();
    try {
      log.checkOpen();
      if (hasUnfinishedSwap) {
        throw new IOException(
            "a compacted segment could not be put in place; a restart finishes that");
      }
      task.run();
      return true;
    } catch (GaveWayException e) {
      return false;
    } catch (SyncFailedException e) {
      log.fail(e);
      throw e;
    } finally {
      turn.unlock();
    }
  }

  /** Does nothing if another task is under way. */
  public void runUnlessBusy(Task task) throws IOException {
    if (turn.tryLock()) {
      try {
        attempt(task);
      } finally {
        turn.unlock();
      }
    }
  }

  /** Once the log is closed and this has returned, no task touches its folder again. */
  @SuppressWarnings("LockNotBeforeTry") // Nothing runs under it.
  public void awaitIdle() {
    turn.lock();
    turn.unlock();
  }

  /** Stores the change before it is seen. It needs no turn. */
  public void mark(UnaryOperator<Marks> change) throws IOException {
    log.withFiles(
        () -> {
          Marks next = change.apply(marks);
          if (!next.equals(marks)) {
            next.write(log.folder());
            marks = next;
          }
        });
  }

  /** Hides the records below a committed offset for good. Their segments are left to retention. */
  public void deleteRecordsBefore(long offset) throws IOException {
    mark(now -> now.startingAt(offset));
    log.advanceStart(offset);
  }

  /** Starts a new segment, unless {@code active} is no longer the last. */
  public void roll(Segment active) throws IOException {
    synchronized (log.fileWork) {
      synchronized (log) {
        log.checkOpen();
        if (active.equals(log.view().active())) {
          log.roll(log.view().endOffset());
        }
      }
    }
  }

  /** The age of the active segment's first record. Its file's time is that of the last. */
  public long ageOfActiveMs(Segment active) throws IOException {
    long ageMs = context().clock().wallMs() - active.firstTimeMs();
    synchronized (log) {
      return active.extent().firstTimestamp() < 0
          ? Math.max(ageMs, log.rollPolicy.activeForMs())
          : ageMs;
    }
  }

  /**
   * Stores the producers and epochs of the closed segments, before any of their records goes. On a
   * full disk it fails with a warning, since only going on can make room.
   */
  public void settle() {
    log.writePendingCheckpoint();
    if (!log.view().closedSegments().stream().allMatch(Segment::isSummarized)) {
      log.scheduleCheckpoint();
      log.writePendingCheckpoint();
    }
  }

  /** Lets the next segment start at {@code offset}, without a restart taking the gap for a loss. */
  public void allowGapUntil(long offset) throws IOException {
    runAtOnce(
        () -> {
          Segment active = log.view().active();
          if (active != null) {
            log.withFiles(active::syncRecords);
          }
          settle();
          mark(now -> now.withGapsUntil(offset));
        });
  }

  /** Deletes that many closed segments. */
  void deleteOldest(int count) throws IOException {
    settle();
    List<Segment> gone = List.copyOf(log.view().segments().subList(0, count));
    Segment survivor = log.view().segments().get(count);
    log.withFiles(
        () -> {
          // Its name is about to be all that tells where the log starts and, if it is empty, ends.
          survivor.syncRecords();
          log.folder().syncIdentity();
          log.advanceStart(survivor.baseOffset());
          log.replace(gone, List.of(), log.folder());
          gone.forEach(Segment::close);
        });
    for (Segment segment : gone) {
      segment.delete();
      context.disk().syncFolder(log.folder().path()); // A power cut must not leave a hole.
    }
  }

  /**
   * Takes a segment from the workshop, and puts it in the place of the closed ones it was made of.
   */
  public void swapIn(Segment compacted, List<Segment> replaced, long untilOffset)
      throws IOException {
    Workshop workshop = log.folder().workshop();
    boolean isServed = false;
    try {
      workshop.prepare(compacted);
      hasUnfinishedSwap = true;
      synchronized (log.fileWork) {
        workshop.commit(untilOffset);
        log.replace(replaced, List.of(compacted), log.folder());
        isServed = true;
        replaced.forEach(Segment::close);
        compacted.moveTo(log.folder().path());
      }
      workshop.finish(compacted.baseOffset(), untilOffset);
      hasUnfinishedSwap = false;
    } finally {
      if (!isServed) {
        compacted.close();
        workshop.withdraw(untilOffset);
        hasUnfinishedSwap = false;
      }
    }
  }
}
