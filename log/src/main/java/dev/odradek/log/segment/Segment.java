package dev.odradek.log.segment;

import dev.odradek.log.file.OpenFiles;
import dev.odradek.log.file.SharedFile;
import dev.odradek.platform.Disk;
import dev.odradek.platform.DiskFile;
import dev.odradek.protocol.record.BatchView;
import dev.odradek.protocol.wire.Records;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One file of batches with its indexes. Bytes below the extent never change, so a reader takes the
 * extent once and then needs the lock only to ask the index.
 */
public final class Segment {
  private static final Logger LOG = LoggerFactory.getLogger(Segment.class);
  private static final int REBUILT_INDEX_INTERVAL_BYTES = 4096;

  private final OpenFiles openFiles;
  private final Disk disk;
  private volatile Path folder;
  private final long baseOffset;
  private final SharedFile log;
  private final SegmentIndex index;
  private final AbortIndex aborts;
  private volatile Extent extent;
  private long abortsKnownUntil = Long.MAX_VALUE;
  private volatile boolean summarized;

  /** An empty segment. Its files appear when they are first written. */
  public Segment(OpenFiles files, Path folder, long baseOffset) {
    this.openFiles = files;
    this.disk = files.disk();
    this.folder = folder;
    this.baseOffset = baseOffset;
    log = files.share(FileKind.LOG.in(folder, baseOffset));
    index = new SegmentIndex(files, folder, baseOffset);
    aborts = new AbortIndex(files.share(FileKind.ABORT_INDEX.in(folder, baseOffset)));
    extent = Extent.empty(baseOffset);
  }

  public long baseOffset() {
    return baseOffset;
  }

  public Extent extent() {
    return extent;
  }

  SharedFile log() {
    return log;
  }

  /** Whether the summary on disk covers all of the segment. */
  public boolean isSummarized() {
    return summarized;
  }

  /** When its newest record was made or, if none says, written. */
  public long latestTimeMs() throws IOException {
    long timestamp = extent.maxTimestamp();
    return timestamp >= 0 ? timestamp : disk.modifiedMs(log.path());
  }

  /** A copy of records that have no timestamps must not be younger than they are. */
  public void inheritAge(Segment original) throws IOException {
    if (extent.maxTimestamp() < 0 && extent.sizeBytes() > 0) {
      disk.setModifiedMs(log.path(), original.latestTimeMs());
    }
  }

  public long firstTimeMs() throws IOException {
    long timestamp = extent.firstTimestamp();
    return timestamp >= 0 ? timestamp : latestTimeMs();
  }

  public synchronized boolean hasRoomFor(
      int moreBytes, long lastOffset, int maxBytes, int maxIndexBytes) {
    return (long) extent.sizeBytes() + moreBytes <= maxBytes
        && !index.offsets.isFull(maxIndexBytes)
        && !index.times.isFull(maxIndexBytes)
        // An index entry holds an offset as an int, counted from the segment's base.
        && lastOffset - baseOffset <= Integer.MAX_VALUE;
  }

  /**
   * Borrows the batch, which may be the marker of {@code abort}. After a failure the segment is as
   * it was.
   */
  public synchronized void append(BatchView batch, @Nullable Abort abort, int indexIntervalBytes)
      throws IOException {
    if (abort != null) {
      aborts.prepare(abort);
    }
    boolean needsEntry = index.prepare(extent.sizeBytes(), indexIntervalBytes);
    try (SharedFile.Pin pin = log.pin()) {
      try {
        pin.file().write(batch.bytes(), extent.sizeBytes());
      } catch (IOException e) {
        pin.file().truncate(extent.sizeBytes());
        throw e;
      }
    }
    if (abort != null) {
      aborts.add(abort);
    }
    extent = include(extent, batch, needsEntry);
  }

  /** Takes in a batch that is already in the file, just past the extent. */
  synchronized void adopt(BatchView header) throws IOException {
    extent = reindex(extent, header);
    if (header.isControl()) {
      abortsKnownUntil = Math.min(abortsKnownUntil, header.baseOffset());
    }
  }

  /** Once it has been opened, the aborts from this offset on have to be found again. */
  public synchronized long abortsKnownUntil() {
    return abortsKnownUntil;
  }

  /** Takes an abort that was found again, unless it has it. They have to come in order. */
  public synchronized void recover(Abort abort) throws IOException {
    if (abort.markerOffset() >= abortsKnownUntil) {
      aborts.prepare(abort);
      aborts.add(abort);
      abortsKnownUntil = abort.markerOffset() + 1;
    }
  }

  /**
   * Adds the aborts that overlap the offsets, and returns whether a later segment could have more.
   */
  public boolean collectAborts(long fromOffset, long untilOffset, List<Abort> found)
      throws IOException {
    return aborts.collect(fromOffset, untilOffset, found);
  }

  private Extent reindex(Extent before, BatchView header) throws IOException {
    return include(before, header, index.prepare(before.sizeBytes(), REBUILT_INDEX_INTERVAL_BYTES));
  }

  private Extent include(Extent before, BatchView header, boolean needsEntry) {
    Extent after = before.plus(header);
    if (needsEntry) {
      index.add(before.sizeBytes(), after);
    }
    summarized = false;
    return after;
  }

  /** Takes the summary's word for the log file. Indexes of the wrong size are rebuilt at once. */
  synchronized void restore(Summary summary) throws IOException {
    extent = summary.extent();
    index.restore(summary);
    summarized = aborts.restore(summary.aborts());
    if (!summarized) {
      LOG.warn("Rebuilding {}, which is missing or damaged", aborts.file().path());
      abortsKnownUntil = baseOffset;
    }
    for (IndexFile each : index.both()) {
      Path path = each.file().path();
      if (!disk.exists(path) || disk.sizeBytes(path) < each.sizeBytes()) {
        rebuildIndexes(each);
        return;
      }
    }
  }

  private IndexFile verified(IndexFile file) throws IOException {
    if (!file.isIntact()) {
      rebuildIndexes(file);
    }
    return file;
  }

  private void rebuildIndexes(IndexFile damaged) throws IOException {
    LOG.warn("Rebuilding {}, which is missing or damaged", damaged.file().path());
    Extent rebuilt = Extent.empty(baseOffset);
    index.restore(
        new Summary(rebuilt, IndexFile.Seal.EMPTY, IndexFile.Seal.EMPTY, IndexFile.Seal.EMPTY));
    summarized = false;
    try (BatchCursor cursor = cursor(0, extent, BatchCursor.SCAN_WINDOW_BYTES)) {
      while (cursor.next()) {
        rebuilt = reindex(rebuilt, cursor.header());
      }
    }
  }

  /** Writes the indexes out, and returns what to {@link #save} once they have been synced. */
  public synchronized Summary summarize() throws IOException {
    try (SharedFile.Pin pin = log.pin()) {
      pin.file().truncate(extent.sizeBytes()); // What a failed write may have left.
    }
    return new Summary(extent, index.offsets.flush(), index.times.flush(), aborts.flush());
  }

  public void sync() throws IOException {
    for (SharedFile file : files()) {
      if (file.exists()) {
        try (SharedFile.Pin pin = file.pin()) {
          pin.file().sync();
        }
      }
    }
  }

  public void syncRecords() throws IOException {
    try (SharedFile.Pin pin = log.pin()) {
      pin.file().sync();
    }
  }

  /** Has the kernel write the batches once more, whatever it believes of them, and syncs them. */
  public void rewriteRecords() throws IOException {
    log.copyTo(log.path(), 0, 0, extent.sizeBytes());
    syncRecords();
  }

  /** Makes a file in {@code otherFolder} of the batches that hold or follow {@code offset}. */
  public void copyFrom(long offset, Path otherFolder) throws IOException {
    try (BatchCursor cursor = scanFrom(offset)) {
      if (cursor.advanceTo(offset)) {
        Path copy = FileKind.LOG.in(otherFolder, cursor.header().baseOffset());
        log.copyTo(copy, cursor.position(), 0, extent.sizeBytes() - cursor.position());
      }
    }
  }

  /** Renames all but the summary. */
  public void moveTo(Path nextFolder) throws IOException {
    for (SharedFile file : files()) {
      file.moveTo(nextFolder);
    }
    folder = nextFolder;
  }

  /** Returns how many bytes of batches the copy in {@code otherFolder} lacked. */
  public long copyGrowthTo(Path otherFolder) throws IOException {
    return log.copyGrowthTo(otherFolder, extent.sizeBytes());
  }

  /** Completes a copy, and gives the segment that it makes. Nothing may be appended meanwhile. */
  public Segment twinIn(Path otherFolder) throws IOException {
    Summary summary = summarize();
    copyGrowthTo(otherFolder);
    for (IndexFile each : index.both()) {
      each.file().copyGrowthTo(otherFolder, Long.MAX_VALUE);
    }
    if (summary.aborts().entries() > 0) {
      aborts.file().copyGrowthTo(otherFolder, Long.MAX_VALUE);
    }
    var twin = new Segment(openFiles, otherFolder, baseOffset);
    twin.restore(summary);
    twin.inheritAge(this);
    twin.summarized = summarized;
    return twin;
  }

  public void save(Summary summary) throws IOException {
    disk.replace(FileKind.SUMMARY.in(folder, baseOffset), summary.toBytes());
    synchronized (this) {
      summarized = extent.sizeBytes() == summary.extent().sizeBytes();
    }
  }

  /**
   * Whole batches, from the one that holds or follows {@code offset} to the last one before {@code
   * untilOffset} that fits.
   *
   * @param atLeastOne whether the first batch is returned even if it does not fit
   */
  public Slice read(long offset, long untilOffset, int maxBytes, boolean atLeastOne)
      throws IOException {
    if (!atLeastOne && openFiles.isExhausted()) {
      // A slice keeps its file open until it has been sent. The next fetch brings these records.
      return new Slice(Records.EMPTY, -1, true);
    }
    return new SegmentReader(this, extent).read(offset, untilOffset, maxBytes, atLeastOne);
  }

  /** A cursor that starts a little before {@code offset}. */
  public BatchCursor scanFrom(long offset) throws IOException {
    return cursor(positionBefore(offset), extent, BatchCursor.SCAN_WINDOW_BYTES);
  }

  BatchCursor cursor(int position, Extent reach, int windowBytes) throws IOException {
    return new BatchCursor(log, position, reach.sizeBytes(), baseOffset, windowBytes);
  }

  /** An offset such that every record before it is older than {@code timestamp}. */
  public synchronized long offsetBefore(long timestamp) throws IOException {
    return baseOffset + verified(index.times).valueAtKey(timestamp - 1);
  }

  synchronized int positionBefore(long offset) throws IOException {
    return offset <= baseOffset ? 0 : verified(index.offsets).valueAtKey(offset - baseOffset);
  }

  synchronized int batchAtOrBefore(int position) throws IOException {
    return verified(index.offsets).valueAtMost(position);
  }

  /**
   * Closes the segment, and takes off its file the batch that holds or follows {@code offset}, and
   * all after it. What is left has to be recovered.
   */
  public void cutFrom(long offset) throws IOException {
    int position;
    try (BatchCursor cursor = scanFrom(offset)) {
      cursor.advanceTo(offset);
      position = cursor.position();
    }
    close();
    disk.delete(FileKind.SUMMARY.in(folder, baseOffset));
    disk.syncFolder(folder);
    if (position == 0) { // It will be written again, which a send that is under way must not see.
      disk.replace(log.path(), new byte[0]);
      return;
    }
    try (DiskFile file = disk.open(log.path())) {
      file.truncate(position);
      file.sync();
    }
  }

  /** Sends that are under way finish; nothing else can use the segment. */
  public void close() {
    files().forEach(SharedFile::retire);
  }

  public void delete() throws IOException {
    close();
    FileKind.deleteSegment(disk, folder, baseOffset);
  }

  private List<SharedFile> files() {
    return List.of(index.offsets.file(), index.times.file(), aborts.file(), log);
  }
}
