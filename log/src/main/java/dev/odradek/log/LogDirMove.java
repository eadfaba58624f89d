package dev.odradek.log;

import dev.odradek.log.segment.LogFileType;
import dev.odradek.log.segment.LogSegment;
import java.io.IOException;
import java.io.SyncFailedException;
import java.util.ArrayList;
import java.util.List;

/**
 * Moves a log to another data folder while it is read and written.
 *
 * <p>The copy is marked for deletion until it has caught up, under the log's lock. The original is
 * deleted only when the copy is synced. A start that finds both keeps the one that reaches further.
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
      synchronized (log.fileLock) {
        switchOver(source);
      }
    } catch (SyncFailedException e) {
      // Until the switch only the copy is synced, and its failure says nothing of the log.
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

  /** No sync of the original can happen meanwhile, so the copy promises all that it does. */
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
    log.withFileLock(target::fsyncAll);
  }

  private void completeCopies(List<LogSegment> segments) throws IOException {
    for (LogSegment segment : segments.subList(copiedSegments.size(), segments.size())) {
      copiedSegments.add(segment.completeCopyIn(target.path()));
    }
  }
}
