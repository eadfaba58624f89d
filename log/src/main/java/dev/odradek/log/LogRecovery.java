package dev.odradek.log;

import dev.odradek.log.segment.AbortedTxn;
import dev.odradek.log.segment.LogFileType;
import dev.odradek.log.segment.LogSegment;
import dev.odradek.log.segment.SegmentRecovery;
import dev.odradek.log.state.LeaderEpochCache;
import dev.odradek.log.state.ProducerSnapshot;
import dev.odradek.log.state.ProducerStateManager;
import dev.odradek.protocol.record.BatchView;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Opens a log: its segments first, then the epoch history and producer state that match them. */
record LogRecovery(LogResources resources, PartitionDir dir) {

  record Recovered(
      LogView view, LogMarks marks, LeaderEpochCache epochs, ProducerStateManager producers) {}

  /** State that is right for the log up to {@code offset}. */
  private record Restored<T>(T state, long offset) {}

  Recovered recover() throws IOException {
    LogMarks marks = LogMarks.read(dir);
    dir.stagingDir().recover();
    List<Path> entries = resources.disk().list(dir.path());
    var recovered =
        new SegmentRecovery(resources.files(), dir.path(), marks.minLogEndOffset())
            .recover(entries);
    List<LogSegment> segments = new ArrayList<>(recovered.segments());
    long end = segments.isEmpty() ? 0 : segments.get(segments.size() - 1).bounds().nextOffset();
    if (end
        < marks.minLogEndOffset()) { // A power cut took the rest, but offsets must not come again.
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

  private static void replay(
      LogView view, Restored<LeaderEpochCache> epochs, Restored<ProducerStateManager> producers)
      throws IOException {
    view.scan(
        Math.min(epochs.offset(), producers.offset()),
        at -> {
          BatchView batch = at.header().isControl() ? at.load() : at.header();
          epochs.state().assign(batch.leaderEpoch(), batch.baseOffset());
          if (batch.baseOffset() >= producers.offset()) {
            AbortedTxn abortedTxn = producers.state().txnAbortedBy(batch);
            if (abortedTxn != null) {
              view.segmentsFrom(abortedTxn.markerOffset()).get(0).recoverAbortedTxn(abortedTxn);
            }
            producers.state().update(batch, batch.maxTimestamp());
            producers
                .state()
                .advanceFirstUnstableOffset(
                    batch.baseOffset()); // As a snapshot, it keeps only what is open.
          }
          return true;
        });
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

  /** From the last snapshot that is not past {@code latestOffset}. */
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
      // It is damaged, or describes records that are gone and whose offsets will be used again.
      resources.disk().delete(file);
      resources.disk().fsyncDirectory(dir.path());
    }
    return new Restored<>(new ProducerStateManager().chargeTo(resources.producerBudget()), 0);
  }
}
