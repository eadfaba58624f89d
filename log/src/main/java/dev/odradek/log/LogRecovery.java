package dev.odradek.log;

import dev.odradek.log.segment.Abort;
import dev.odradek.log.segment.FileKind;
import dev.odradek.log.segment.Segment;
import dev.odradek.log.segment.SegmentRecovery;
import dev.odradek.log.state.EpochHistory;
import dev.odradek.log.state.ProducerSnapshot;
import dev.odradek.log.state.Producers;
import dev.odradek.protocol.record.BatchView;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Opens a log: its segments first, then the epoch history and producer state that match them. */
record LogRecovery(LogContext context, PartitionFolder folder) {

  record Recovered(LogView view, Marks marks, EpochHistory epochs, Producers producers) {}

  /** State that is right for the log up to {@code offset}. */
  private record Stored<T>(T state, long offset) {}

  Recovered recover() throws IOException {
    Marks marks = Marks.read(folder);
    folder.workshop().recover();
    List<Path> entries = context.disk().list(folder.path());
    var recovered =
        new SegmentRecovery(context.files(), folder.path(), marks.reachedOffset()).recover(entries);
    List<Segment> segments = new ArrayList<>(recovered.segments());
    long end = segments.isEmpty() ? 0 : segments.get(segments.size() - 1).extent().nextOffset();
    if (end
        < marks.reachedOffset()) { // A power cut took the rest, but offsets must not come again.
      end = marks.reachedOffset();
      segments.add(new Segment(context.files(), folder.path(), end));
    }
    long start =
        Math.max(marks.startOffset(), segments.isEmpty() ? 0 : segments.get(0).baseOffset());
    var view = new LogView(start, start, end, segments);
    List<Producers> charged = new ArrayList<>();
    try {
      Stored<EpochHistory> epochs = storedEpochs(Math.min(recovered.recoveryPoint(), end));
      Stored<Producers> producers = storedProducers(entries, end, end);
      charged.add(producers.state());
      long abortsKnownUntil =
          segments.stream().mapToLong(Segment::abortsKnownUntil).min().orElse(end);
      if (abortsKnownUntil < producers.offset()) {
        Stored<Producers> earlier = storedProducers(entries, abortsKnownUntil, end);
        charged.add(earlier.state());
        replay(view, epochs, earlier);
        earlier.state().release();
      }
      replay(view, epochs, producers);
      folder.rewriteIfSyncFailed(recovered.segments());
      return new Recovered(view, marks, epochs.state(), producers.state());
    } catch (IOException e) {
      charged.forEach(Producers::release);
      segments.forEach(Segment::close);
      throw e;
    }
  }

  private static void replay(LogView view, Stored<EpochHistory> epochs, Stored<Producers> producers)
      throws IOException {
    view.scan(
        Math.min(epochs.offset(), producers.offset()),
        at -> {
          BatchView batch = at.header().isControl() ? at.load() : at.header();
          epochs.state().begin(batch.leaderEpoch(), batch.baseOffset());
          if (batch.baseOffset() >= producers.offset()) {
            Abort abort = producers.state().abortedBy(batch);
            if (abort != null) {
              view.segmentsFrom(abort.markerOffset()).get(0).recover(abort);
            }
            producers.state().record(batch, batch.maxTimestamp());
            producers
                .state()
                .settleBelow(batch.baseOffset()); // As a snapshot, it keeps only what is open.
          }
          return true;
        });
  }

  private Stored<EpochHistory> storedEpochs(long recoveryPoint) throws IOException {
    Path file = folder.epochFile();
    EpochHistory stored =
        context.disk().exists(file) ? EpochHistory.parse(context.disk().readAll(file)) : null;
    if (stored == null) {
      return new Stored<>(new EpochHistory(), 0);
    }
    stored.forgetFrom(recoveryPoint);
    return new Stored<>(stored, recoveryPoint);
  }

  /** From the last snapshot that is not past {@code latestOffset}. */
  private Stored<Producers> storedProducers(List<Path> entries, long latestOffset, long endOffset)
      throws IOException {
    List<Long> offsets = FileKind.PRODUCER_SNAPSHOT.offsetsAmong(entries);
    for (int i = offsets.size() - 1; i >= 0; i--) {
      long offset = offsets.get(i);
      if (offset > latestOffset && offset <= endOffset) {
        continue;
      }
      Path file = FileKind.PRODUCER_SNAPSHOT.in(folder.path(), offset);
      Producers stored =
          offset > endOffset
              ? null
              : ProducerSnapshot.read(context.disk(), file, context.producers());
      if (stored != null) {
        return new Stored<>(stored, offset);
      }
      // It is damaged, or describes records that are gone and whose offsets will be used again.
      context.disk().delete(file);
      context.disk().syncFolder(folder.path());
    }
    return new Stored<>(new Producers().within(context.producers()), 0);
  }
}
