package dev.odradek.log;

import dev.odradek.log.segment.LogFileType;
import dev.odradek.log.segment.LogSegment;
import java.io.IOException;
import java.io.SyncFailedException;
import java.util.ArrayList;
import java.util.List;

/**
 * Moves a log to another log directory of the same broker while it is read and written, for
 * AlterReplicaLogDirs.
 *
 * <p>The segments are copied in rounds until little is left. The rest is copied under the append
 * lock, and the log then switches to the copy. The copy is marked for deletion until that switch,
 * so a crash discards an incomplete one. The original is deleted only after the copy has been
 * fsynced. A start that finds both keeps the one with the higher log end offset.
 */
public final class LogDirMove {
  private static final int MAX_ROUNDS = 20;
  private static final long CAUGHT_UP_BYTES = 1 << 20;

  private final PartitionLog log;
  private final PartitionDir target;
  private final List<LogSegment> copiedSegments = new ArrayList<>();
  private volatile long copiedBytes;
  private volatile long copiedOffset;

  public LogDirMove(PartitionLog log, PartitionDir target) {
    this.log = log;
    this.target = target;
  }

  public PartitionDir target() {
    return target;
  }

  public long copiedBytes() {
    return copiedBytes;
  }

  public long offsetLag() {
    return log.view().logEndOffset() - copiedOffset;
  }

  public void run() throws IOException {
    log.maintenance().run(this::move);
  }

  private void move() throws IOException {
    PartitionDir source = log.dir();
    if (source.path().equals(target.path())) {
      return;
    }
    copiedBytes = 0;
    source.startCopyIn(target);
    try {
      for (int round = 0; round < MAX_ROUNDS && copyRound() > CAUGHT_UP_BYTES; round++) {}
      synchronized (log.fsyncGuard) {
        switchOver(source);
      }
    } catch (SyncFailedException e) {
      // Before the switch only the copy is fsynced. That failure must not take the original
      // offline, so it is rethrown as a plain IOException.
      throw log.dir().equals(target) ? e : new IOException(e.getMessage(), e);
    } finally {
      if (!log.dir().equals(target)) {
        copiedSegments.forEach(LogSegment::close);
        target.deleteFiles();
      }
    }
    source.markForDeletion();
    source.deleteFiles();
  }

  private long copyRound() throws IOException {
    long beforeBytes = copiedBytes;
    for (LogSegment segment : log.view().segments()) {
      log.maintenance().checkNotPreempted();
      long nextOffset = segment.bounds().nextOffset();
      long grownBytes = segment.copyNewBytesTo(target.path());
      if (grownBytes > 0) {
        target.fsync(LogFileType.LOG.in(target.path(), segment.baseOffset()));
      }
      recordProgress(grownBytes, nextOffset);
    }
    return copiedBytes - beforeBytes;
  }

  private synchronized void recordProgress(long grownBytes, long nextOffset) {
    copiedBytes += grownBytes;
    copiedOffset = Math.max(copiedOffset, nextOffset);
  }

  /**
   * Completes the copy and switches the log to it. The caller holds the file lock, so the original
   * cannot be flushed meanwhile, and everything that is durable in it becomes durable in the copy.
   */
  private void switchOver(PartitionDir source) throws IOException {
    copyRound();
    completeCopies(log.view().closedSegments());
    source.copyStateTo(target);
    target.fsyncAll();
    List<LogSegment> originals;
    synchronized (log) {
      log.checkOpen();
      originals = log.view().segments();
      completeCopies(originals);
      target.unmarkForDeletion();
      log.replaceSegments(originals, copiedSegments, target);
    }
    originals.forEach(LogSegment::close);
    log.fsyncGuard.run(target::fsyncAll);
  }

  private void completeCopies(List<LogSegment> segments) throws IOException {
    for (LogSegment segment : segments.subList(copiedSegments.size(), segments.size())) {
      copiedSegments.add(segment.completeCopyIn(target.path()));
    }
  }
}
