package dev.odradek.log;

import dev.odradek.log.segment.FileKind;
import dev.odradek.log.segment.Segment;
import dev.odradek.log.state.EpochHistory;
import dev.odradek.log.state.Producers;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Takes off a follower's log what its leader does not have. Nothing may be appended meanwhile.
 *
 * <p>It goes from the newest file to the oldest, so a crash leaves a log that the replica once had.
 * The cut is synced, or a power cut could bring back records that make it look ahead of the others.
 * After a failure the log cannot be used.
 */
public record Truncation(PartitionLog log) {
  private static final Logger LOG = LoggerFactory.getLogger(Truncation.class);

  /** Removes the batch that holds or follows {@code offset}, and all after it. */
  public void cutFrom(long offset) throws IOException {
    change(
        offset,
        view -> {
          if (offset <= view.startOffset()) {
            clear(view, offset);
          } else if (offset < view.endOffset()) {
            cut(view, offset);
          }
        });
  }

  /** Removes everything, and goes on at {@code offset}. */
  public void restartAt(long offset) throws IOException {
    change(offset, view -> clear(view, offset));
  }

  private interface Change {
    void make(LogView view) throws IOException;
  }

  private void change(long offset, Change change) throws IOException {
    log.upkeep()
        .runAtOnce(
            () -> {
              setAsideIfCommitted(log.view(), Math.max(offset, log.view().startOffset()));
              log.withFiles(() -> change.make(log.view()));
            });
  }

  /** The copy comes first, so that a failure to make it cuts nothing. */
  private void setAsideIfCommitted(LogView view, long offset) throws IOException {
    if (offset < log.everCommittedOffset()) {
      Path kept = log.folder().setAsideFrom(offset, view.segmentsFrom(offset));
      LOG.error(
          "The leader of {} lacks the committed records from offset {} to {}, as it may after an unclean election or the loss of a disk. This replica cuts them too, and keeps a copy in {}, which kafka-dump-log.sh reads.",
          log.folder().path().getFileName(),
          offset,
          log.everCommittedOffset() - 1,
          kept);
    }
  }

  private void cut(LogView view, long offset) throws IOException {
    List<Segment> affected = view.segmentsFrom(offset);
    Segment last = affected.get(0);
    log.upkeep().mark(marks -> marks.knownUntil(last.baseOffset()));
    delete(affected.subList(1, affected.size()));
    last.cutFrom(offset);
    view.segments().forEach(Segment::close);

    LogRecovery.Recovered left = new LogRecovery(log.upkeep().context(), log.folder()).recover();
    long startOffset = left.view().startOffset();
    long endOffset = left.view().endOffset();
    long highWatermark = Math.max(startOffset, Math.min(view.highWatermark(), endOffset));
    log.restart(
        new LogView(startOffset, highWatermark, endOffset, left.view().segments()),
        left.epochs(),
        left.producers());
    // A send that is under way reads its file late, and must find no other records in their place.
    Segment active = log.view().active();
    if (active != null && active.extent().sizeBytes() > 0) {
      log.roll(endOffset);
    }
  }

  private void clear(LogView view, long offset) throws IOException {
    PartitionFolder folder = log.folder();
    log.upkeep().mark(marks -> marks.knownUntil(0));
    delete(view.segments());
    for (Path file : folder.disk().list(folder.path())) {
      if (FileKind.PRODUCER_SNAPSHOT.isOf(file) || file.equals(folder.epochFile())) {
        folder.disk().delete(file);
      }
    }
    folder.disk().syncFolder(folder.path());
    log.upkeep().mark(marks -> new Marks(offset, 0, 0, Marks.NEVER));
    log.restart(
        new LogView(offset, offset, offset, List.of()), new EpochHistory(), new Producers());
  }

  private void delete(List<Segment> segments) throws IOException {
    for (int i = segments.size() - 1; i >= 0; i--) {
      segments.get(i).delete();
      log.folder().disk().syncFolder(log.folder().path());
    }
  }
}
