package dev.odradek.log;

import dev.odradek.log.segment.AbortedTxn;
import dev.odradek.log.segment.CleanerStagingDir;
import dev.odradek.log.segment.LogFileType;
import dev.odradek.log.segment.LogSegment;
import dev.odradek.log.segment.SegmentRecovery;
import dev.odradek.log.state.LeaderEpochCache;
import dev.odradek.log.state.ProducerSnapshot;
import dev.odradek.log.state.ProducerStateManager;
import dev.odradek.protocol.record.BatchView;
import dev.odradek.protocol.wire.MalformedException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Opens a partition's log, and recovers it after a crash. Kafka's {@code LogLoader} does this job.
 *
 * <p>An append only reaches the page cache, so a crash can leave a torn batch, stale indexes, and
 * checkpoint files that describe more or less than the segments hold. The batches are the source of
 * truth, and everything else is made to match them:
 *
 * <ol>
 *   <li>A segment swap that the cleaner had committed is completed ({@link CleanerStagingDir}).
 *   <li>{@link SegmentRecovery} trusts what the segments' summaries cover, validates the batches
 *       after that recovery point, and truncates the log at the first torn one.
 *   <li>The leader epochs are read from their checkpoint file up to the recovery point, and the
 *       producer state from the latest valid snapshot that is not past the log end offset. Later
 *       snapshots are deleted.
 *   <li>The remaining batches are replayed into both, and into the transaction indexes.
 *   <li>If an fsync had failed, the batches that no summary covers are written and fsynced again.
 * </ol>
 *
 * <p>There is no separate path for a clean shutdown: the summaries then cover everything, so no
 * batch is read. {@link LogTruncation} also runs this to rebuild the state of what it leaves. Every
 * step can be repeated, so a crash during recovery is safe. The high watermark is not recovered
 * here, and starts at the log start offset.
 */
record LogRecovery(LogResources resources, PartitionDir dir) {

  record Recovered(
      LogView view, LogMarks marks, LeaderEpochCache epochs, ProducerStateManager producers) {}

  /** State that reflects the batches below {@code offset}. The rest have to be replayed into it. */
  private record Restored<T>(T state, long offset) {}

  /** Returns the state of a directory that has just been created, without looking at it. */
  Recovered empty() {
    return new Recovered(
        new LogView(0, 0, 0, List.of()),
        LogMarks.NONE,
        new LeaderEpochCache(),
        new ProducerStateManager().chargeTo(resources.producerBudget()));
  }

  Recovered recover() throws IOException {
    LogMarks marks = LogMarks.read(dir);
    dir.stagingDir().recover();
    List<Path> entries = resources.disk().list(dir.path());
    var recovered =
        new SegmentRecovery(resources.files(), dir.path(), marks.minLogEndOffset())
            .recover(entries);
    List<LogSegment> segments = new ArrayList<>(recovered.segments());
    long end = segments.isEmpty() ? 0 : segments.get(segments.size() - 1).bounds().nextOffset();
    if (end < marks.minLogEndOffset()) {
      // A power loss took records that DeleteRecords or the cleaner had already passed. Their
      // offsets must not be reused, so an empty segment continues from there.
      end = marks.minLogEndOffset();
      segments.add(new LogSegment(resources.files(), dir.path(), end));
    }
    long start =
        Math.max(marks.logStartOffset(), segments.isEmpty() ? 0 : segments.get(0).baseOffset());
    var view = new LogView(start, start, end, segments);
    List<ProducerStateManager> charged = new ArrayList<>();
    try {
      Restored<LeaderEpochCache> epochs = restoreEpochs(Math.min(recovered.recoveryPoint(), end));
      Restored<ProducerStateManager> producers = restoreProducers(entries, end, end);
      charged.add(producers.state());
      long txnIndexValidUntil =
          segments.stream().mapToLong(LogSegment::txnIndexValidUntil).min().orElse(end);
      if (txnIndexValidUntil < producers.offset()) {
        // Rebuilding a transaction index needs the producer state from before its markers. That
        // replay is discarded, because the later snapshot also has producers whose records are
        // gone.
        Restored<ProducerStateManager> earlier = restoreProducers(entries, txnIndexValidUntil, end);
        charged.add(earlier.state());
        replay(view, epochs, earlier);
        earlier.state().release();
      }
      replay(view, epochs, producers);
      dir.rewriteIfFsyncFailed(recovered.segments());
      return new Recovered(view, marks, epochs.state(), producers.state());
    } catch (IOException e) {
      charged.forEach(ProducerStateManager::release);
      segments.forEach(LogSegment::close);
      throw e;
    }
  }

  private void replay(
      LogView view, Restored<LeaderEpochCache> epochs, Restored<ProducerStateManager> producers)
      throws IOException {
    view.scan(
        Math.min(epochs.offset(), producers.offset()),
        cursor -> {
          BatchView batch = cursor.header().isControl() ? cursor.load() : cursor.header();
          epochs.state().assign(batch.leaderEpoch(), batch.baseOffset());
          if (batch.baseOffset() >= producers.offset()) {
            AbortedTxn abortedTxn = txnAbortedBy(batch, producers.state());
            if (abortedTxn != null) {
              view.segmentsFrom(abortedTxn.markerOffset()).get(0).recoverAbortedTxn(abortedTxn);
            }
            producers
                .state()
                .update(
                    batch,
                    resources
                        .recordTimes()
                        .brokerTimeMs(dir, batch.baseOffset(), batch.maxTimestamp()));
            // Completed transactions are dropped, as they are in a snapshot, so that the replay
            // does not collect them all.
            producers.state().advanceFirstUnstableOffset(batch.baseOffset());
          }
          return true;
        });
  }

  /**
   * A marker's checksum can be right while its record is not one, as in a file that a tool has
   * written.
   */
  private static @Nullable AbortedTxn txnAbortedBy(BatchView batch, ProducerStateManager producers)
      throws IOException {
    try {
      return producers.txnAbortedBy(batch);
    } catch (MalformedException e) {
      throw new IOException(
          "The transaction marker at offset %d is damaged, as %s. Restore its segment from a copy."
              .formatted(batch.baseOffset(), e.getMessage()),
          e);
    }
  }

  private Restored<LeaderEpochCache> restoreEpochs(long recoveryPoint) throws IOException {
    Path file = dir.leaderEpochFile();
    LeaderEpochCache stored =
        resources.disk().exists(file)
            ? LeaderEpochCache.parse(resources.disk().readAll(file))
            : null;
    if (stored == null) {
      return new Restored<>(new LeaderEpochCache(), 0);
    }
    stored.truncateFromEnd(recoveryPoint);
    return new Restored<>(stored, recoveryPoint);
  }

  /**
   * Restores the producer state from the latest valid snapshot that is not past {@code
   * latestOffset}.
   */
  private Restored<ProducerStateManager> restoreProducers(
      List<Path> entries, long latestOffset, long endOffset) throws IOException {
    List<Long> offsets = LogFileType.PRODUCER_SNAPSHOT.offsetsAmong(entries);
    for (int i = offsets.size() - 1; i >= 0; i--) {
      long offset = offsets.get(i);
      if (offset > latestOffset && offset <= endOffset) {
        continue;
      }
      Path file = LogFileType.PRODUCER_SNAPSHOT.in(dir.path(), offset);
      ProducerStateManager stored =
          offset > endOffset
              ? null
              : ProducerSnapshot.read(resources.disk(), file, resources.producerBudget());
      if (stored != null) {
        return new Restored<>(stored, offset);
      }
      // The snapshot is corrupt, or describes records that are gone and whose offsets will be
      // reused.
      resources.disk().delete(file);
      resources.disk().fsyncDirectory(dir.path());
    }
    return new Restored<>(new ProducerStateManager().chargeTo(resources.producerBudget()), 0);
  }
}
