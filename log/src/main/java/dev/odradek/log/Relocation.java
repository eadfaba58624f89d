package dev.odradek.log;

import dev.odradek.log.segment.FileKind;
import dev.odradek.log.segment.Segment;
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
public final class Relocation {
  private static final int MAX_ROUNDS = 20;
  private static final long SMALL_REST_BYTES = 1 << 20;

  private final PartitionLog log;
  private final PartitionFolder target;
  private final List<Segment> twins = new ArrayList<>();
  private volatile long copiedBytes;
  private volatile long copiedOffset;

  public Relocation(PartitionLog log, PartitionFolder target) {
    this.log = log;
    this.target = target;
  }

  public PartitionFolder target() {
    return target;
  }

  public long copiedBytes() {
    return copiedBytes;
  }

  public long offsetLag() {
    return log.view().endOffset() - copiedOffset;
  }

  public void run() throws IOException {
    log.upkeep().run(this::move);
  }

  private void move() throws IOException {
    PartitionFolder source = log.folder();
    if (source.path().equals(target.path())) {
      return;
    }
    copiedBytes = 0;
    source.startCopyIn(target);
    try {
      for (int round = 0; round < MAX_ROUNDS && copyRound() > SMALL_REST_BYTES; round++) {}
      synchronized (log.fileWork) {
        switchOver(source);
      }
    } catch (SyncFailedException e) {
      // Until the switch only the copy is synced, and its failure says nothing of the log.
      throw log.folder().equals(target) ? e : new IOException(e.getMessage(), e);
    } finally {
      if (!log.folder().equals(target)) {
        twins.forEach(Segment::close);
        target.deleteFiles();
      }
    }
    source.markForDeletion();
    source.deleteFiles();
  }

  private long copyRound() throws IOException {
    long beforeBytes = copiedBytes;
    for (Segment segment : log.view().segments()) {
      log.upkeep().checkTurn();
      long nextOffset = segment.extent().nextOffset();
      long grownBytes = segment.copyGrowthTo(target.path());
      if (grownBytes > 0) {
        target.sync(FileKind.LOG.in(target.path(), segment.baseOffset()));
      }
      noteProgress(grownBytes, nextOffset);
    }
    return copiedBytes - beforeBytes;
  }

  private synchronized void noteProgress(long grownBytes, long nextOffset) {
    copiedBytes += grownBytes;
    copiedOffset = Math.max(copiedOffset, nextOffset);
  }

  /** No sync of the original can happen meanwhile, so the copy promises all that it does. */
  private void switchOver(PartitionFolder source) throws IOException {
    copyRound();
    twin(log.view().closedSegments());
    source.copyStateTo(target);
    target.syncAll();
    List<Segment> originals;
    synchronized (log) {
      log.checkOpen();
      originals = log.view().segments();
      twin(originals);
      target.unmarkForDeletion();
      log.replace(originals, twins, target);
    }
    originals.forEach(Segment::close);
    log.withFiles(target::syncAll);
  }

  private void twin(List<Segment> segments) throws IOException {
    for (Segment segment : segments.subList(twins.size(), segments.size())) {
      twins.add(segment.twinIn(target.path()));
    }
  }
}
