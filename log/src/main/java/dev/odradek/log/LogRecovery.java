package dev.odradek.log;

import dev.odradek.log.segment.FileKind;
import dev.odradek.log.segment.Segment;
import dev.odradek.log.segment.SegmentRecovery;
import dev.odradek.log.state.EpochHistory;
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
    try {
      return replay(
          view,
          marks,
          storedEpochs(Math.min(recovered.recoveryPoint(), end)),
          storedProducers(entries, end));
    } catch (IOException e) {
      segments.forEach(Segment::close);
      throw e;
    }
  }

  private static Recovered replay(
      LogView view, Marks marks, Stored<EpochHistory> epochs, Stored<Producers> producers)
      throws IOException {
    view.scan(
        Math.min(epochs.offset(), producers.offset()),
        at -> {
          BatchView batch = at.header();
          epochs.state().begin(batch.leaderEpoch(), batch.baseOffset());
          if (batch.baseOffset() >= producers.offset()) {
            producers.state().record(batch, batch.maxTimestamp());
          }
          return true;
        });
    return new Recovered(view, marks, epochs.state(), producers.state());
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

  private Stored<Producers> storedProducers(List<Path> entries, long endOffset) throws IOException {
    List<Long> offsets = FileKind.PRODUCER_SNAPSHOT.offsetsAmong(entries);
    for (int i = offsets.size() - 1; i >= 0; i--) {
      long offset = offsets.get(i);
      Path file = FileKind.PRODUCER_SNAPSHOT.in(folder.path(), offset);
      Producers stored = offset > endOffset ? null : Producers.fromSnapshot(context.disk(), file);
      if (stored != null) {
        return new Stored<>(stored, offset);
      }
      // It is damaged, or describes records that are gone and whose offsets will be used again.
      context.disk().delete(file);
      context.disk().syncFolder(folder.path());
    }
    return new Stored<>(new Producers(), 0);
  }
}
