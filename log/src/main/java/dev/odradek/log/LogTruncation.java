package dev.odradek.log;

import dev.odradek.log.segment.LogFileType;
import dev.odradek.log.segment.LogSegment;
import dev.odradek.log.state.LeaderEpochCache;
import dev.odradek.log.state.ProducerStateManager;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Truncates a follower's log, to remove the records that its leader does not have. The follower
 * finds the offset by leader epoch, as {@link LeaderEpochCache} explains, and appends nothing until
 * this is done.
 *
 * <ul>
 *   <li>Segments are deleted from the newest to the oldest, so a crash leaves a prefix of the old
 *       log, which the follower truncates again.
 *   <li>The truncation is fsynced. Otherwise a power loss could bring back divergent records, and
 *       make this replica look further ahead than the others.
 *   <li>{@link LogRecovery} then rebuilds the leader epochs and the producer state from the files,
 *       so both lose exactly what the log lost, and a transaction whose marker was removed is open
 *       again.
 *   <li>Committed records are truncated only after an unclean election or the loss of a disk. They
 *       are first copied to the {@link SetAsideDir}.
 * </ul>
 *
 * <p>A truncation preempts the cleaner and a log dir move. If it fails, the log cannot be used any
 * more.
 */
public record LogTruncation(PartitionLog log) {
  private static final Logger LOG = LoggerFactory.getLogger(LogTruncation.class);

  /** Removes the batch that holds or follows {@code offset}, and all after it. */
  public void truncateTo(long offset) throws IOException {
    runExclusively(
        offset,
        view -> {
          if (offset <= view.logStartOffset()) {
            truncateFully(view, offset);
          } else if (offset < view.logEndOffset()) {
            truncateTail(view, offset);
          }
        });
  }

  /**
   * Removes everything, and makes {@code offset} both the log start offset and the log end offset.
   */
  public void truncateFullyAndStartAt(long offset) throws IOException {
    runExclusively(offset, view -> truncateFully(view, offset));
  }

  private interface Change {
    void apply(LogView view) throws IOException;
  }

  private void runExclusively(long offset, Change change) throws IOException {
    log.maintenance()
        .runPreempting(
            () -> {
              setAsideIfCommitted(log.view(), Math.max(offset, log.view().logStartOffset()));
              log.fsyncGuard.run(() -> change.apply(log.view()));
            });
  }

  /**
   * Copies any committed records that are about to be truncated. If the copy fails, nothing is
   * truncated.
   */
  private void setAsideIfCommitted(LogView view, long offset) throws IOException {
    if (offset < log.highestKnownHighWatermark()) {
      Path kept = SetAsideDir.copyFrom(log.dir(), offset, view.segmentsFrom(offset));
      LOG.error(
          "The leader of {} lacks the committed records from offset {} to {}, as it may after an unclean election or the loss of a disk. This replica cuts them too, and keeps a copy in {}, which kafka-dump-log.sh reads.",
          log.dir().path().getFileName(),
          offset,
          log.highestKnownHighWatermark() - 1,
          kept);
    }
  }

  private void truncateTail(LogView view, long offset) throws IOException {
    List<LogSegment> affected = view.segmentsFrom(offset);
    LogSegment last = affected.get(0);
    log.maintenance().updateMarks(marks -> marks.truncatedTo(last.baseOffset()));
    delete(affected.subList(1, affected.size()));
    last.truncateTo(offset);
    view.segments().forEach(LogSegment::close);

    LogRecovery.Recovered remaining =
        new LogRecovery(log.maintenance().resources(), log.dir()).recover();
    long startOffset = remaining.view().logStartOffset();
    long endOffset = remaining.view().logEndOffset();
    long highWatermark = Math.max(startOffset, Math.min(view.highWatermark(), endOffset));
    log.resetAfterTruncation(
        new LogView(startOffset, highWatermark, endOffset, remaining.view().segments()),
        remaining.epochs(),
        remaining.producers());
    // A fetch response that is still being sent reads its file range later. New records go to a new
    // segment, so that it cannot find them in that range.
    LogSegment active = log.view().activeSegment();
    if (active != null && active.bounds().sizeBytes() > 0) {
      log.roll(endOffset);
    }
  }

  private void truncateFully(LogView view, long offset) throws IOException {
    PartitionDir dir = log.dir();
    log.maintenance().updateMarks(marks -> marks.truncatedTo(0));
    delete(view.segments());
    for (Path file : dir.disk().list(dir.path())) {
      if (LogFileType.PRODUCER_SNAPSHOT.matches(file) || file.equals(dir.leaderEpochFile())) {
        dir.disk().delete(file);
      }
    }
    dir.disk().fsyncDirectory(dir.path());
    log.maintenance().updateMarks(marks -> new LogMarks(offset, 0, 0, LogMarks.NEVER));
    log.resetAfterTruncation(
        new LogView(offset, offset, offset, List.of()),
        new LeaderEpochCache(),
        new ProducerStateManager());
  }

  private void delete(List<LogSegment> segments) throws IOException {
    for (int i = segments.size() - 1; i >= 0; i--) {
      segments.get(i).delete();
      log.dir().disk().fsyncDirectory(log.dir().path());
    }
  }
}
