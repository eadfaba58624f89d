package dev.odradek.log.segment;

import dev.odradek.log.file.OpenFileCache;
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
 * One segment of a log: a file of batches, its offset, time and transaction indexes, and its
 * summary.
 *
 * <p>The bytes within the {@link SegmentBounds} never change. A reader therefore takes the bounds
 * once, and then needs this object's lock only for index lookups.
 */
public final class LogSegment {
  private static final Logger LOG = LoggerFactory.getLogger(LogSegment.class);
  private static final int REBUILT_INDEX_INTERVAL_BYTES = 4096;

  private final OpenFileCache openFiles;
  private final Disk disk;
  private volatile Path dir;
  private final long baseOffset;
  private final SharedFile log;
  private final SegmentIndex index;
  private final TransactionIndex txnIndex;
  private volatile SegmentBounds bounds;
  private long txnIndexValidUntil = Long.MAX_VALUE;
  private volatile boolean summarized;

  /** Creates an empty segment. Its files appear when they are first written. */
  public LogSegment(OpenFileCache files, Path dir, long baseOffset) {
    this.openFiles = files;
    this.disk = files.disk();
    this.dir = dir;
    this.baseOffset = baseOffset;
    log = files.share(LogFileType.LOG.in(dir, baseOffset));
    index = new SegmentIndex(files, dir, baseOffset);
    txnIndex = new TransactionIndex(files.share(LogFileType.TXN_INDEX.in(dir, baseOffset)));
    bounds = SegmentBounds.empty(baseOffset);
  }

  public long baseOffset() {
    return baseOffset;
  }

  public SegmentBounds bounds() {
    return bounds;
  }

  SharedFile log() {
    return log;
  }

  /**
   * Returns true if the summary on disk covers the whole segment, so that recovery need not read
   * it.
   */
  public boolean isSummarized() {
    return summarized;
  }

  /**
   * Returns the largest timestamp, or the file's modification time if no record has a timestamp.
   */
  public long latestTimeMs() throws IOException {
    long timestamp = bounds.maxTimestamp();
    return timestamp >= 0 ? timestamp : disk.modifiedMs(log.path());
  }

  /**
   * Gives a copy of records without timestamps the original's time, so that copying does not put
   * off their retention.
   */
  public void inheritModifiedTime(LogSegment original) throws IOException {
    if (bounds.maxTimestamp() < 0 && bounds.sizeBytes() > 0) {
      disk.setModifiedMs(log.path(), original.latestTimeMs());
    }
  }

  public long firstTimeMs() throws IOException {
    long timestamp = bounds.firstTimestamp();
    return timestamp >= 0 ? timestamp : latestTimeMs();
  }

  public synchronized boolean hasRoomFor(
      int moreBytes, long lastOffset, int maxBytes, int maxIndexBytes) {
    return (long) bounds.sizeBytes() + moreBytes <= maxBytes
        && !index.offsets.isFull(maxIndexBytes)
        && !index.times.isFull(maxIndexBytes)
        // An index entry holds an offset as an int, counted from the segment's base.
        && lastOffset - baseOffset <= Integer.MAX_VALUE;
  }

  /**
   * Borrows the batch and appends it. If it is a marker that aborts a transaction, that is indexed
   * too. After a failure the segment is unchanged.
   */
  public synchronized void append(
      BatchView batch, @Nullable AbortedTxn abortedTxn, int indexIntervalBytes) throws IOException {
    if (abortedTxn != null) {
      txnIndex.prepare(abortedTxn);
    }
    boolean needsEntry = index.prepare(bounds.sizeBytes(), indexIntervalBytes);
    try (SharedFile.Pin pin = log.pin()) {
      try {
        pin.file().write(batch.bytes(), bounds.sizeBytes());
      } catch (IOException e) {
        pin.file().truncate(bounds.sizeBytes());
        throw e;
      }
    }
    if (abortedTxn != null) {
      txnIndex.add(abortedTxn);
    }
    bounds = include(bounds, batch, needsEntry);
  }

  /** Adds a batch that recovery found in the file, just past the bounds. */
  synchronized void recoverBatch(BatchView header) throws IOException {
    bounds = reindex(bounds, header);
    if (header.isControl()) {
      txnIndexValidUntil = Math.min(txnIndexValidUntil, header.baseOffset());
    }
  }

  /**
   * Returns the offset from which recovery has to rebuild the transaction index, or {@link
   * Long#MAX_VALUE} if it is complete.
   */
  public synchronized long txnIndexValidUntil() {
    return txnIndexValidUntil;
  }

  /**
   * Indexes an aborted transaction that recovery found, unless the index has it. They must come in
   * marker order.
   */
  public synchronized void recoverAbortedTxn(AbortedTxn abortedTxn) throws IOException {
    if (abortedTxn.markerOffset() >= txnIndexValidUntil) {
      txnIndex.prepare(abortedTxn);
      txnIndex.add(abortedTxn);
      txnIndexValidUntil = abortedTxn.markerOffset() + 1;
    }
  }

  public boolean hasAbortedTxns() {
    return !txnIndex.isEmpty();
  }

  /**
   * Adds the aborted transactions that overlap the offsets, and returns true if a later segment
   * could have more.
   */
  public boolean collectAbortedTxns(long fromOffset, long untilOffset, List<AbortedTxn> found)
      throws IOException {
    return txnIndex.collect(fromOffset, untilOffset, found);
  }

  private SegmentBounds reindex(SegmentBounds before, BatchView header) throws IOException {
    return include(before, header, index.prepare(before.sizeBytes(), REBUILT_INDEX_INTERVAL_BYTES));
  }

  private SegmentBounds include(SegmentBounds before, BatchView header, boolean needsEntry) {
    SegmentBounds after = before.plus(header);
    if (needsEntry) {
      index.add(before.sizeBytes(), after);
    }
    summarized = false;
    return after;
  }

  /**
   * Takes the bounds from the summary, without reading the batches. An index that is missing or too
   * short is rebuilt at once, and the checksums of the offset and time indexes are verified on
   * first use.
   */
  synchronized void restore(SegmentSummary summary) throws IOException {
    bounds = summary.bounds();
    index.restore(summary);
    summarized = txnIndex.restore(summary.txnIndex());
    if (!summarized) {
      LOG.warn("Rebuilding {}, which is missing or damaged", txnIndex.file().path());
      txnIndexValidUntil = baseOffset;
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

  private void rebuildIndexes(IndexFile corrupt) throws IOException {
    LOG.warn("Rebuilding {}, which is missing or damaged", corrupt.file().path());
    SegmentBounds rebuilt = SegmentBounds.empty(baseOffset);
    index.restore(
        new SegmentSummary(
            rebuilt, IndexFile.Digest.EMPTY, IndexFile.Digest.EMPTY, IndexFile.Digest.EMPTY));
    summarized = false;
    try (BatchCursor cursor = cursor(0, bounds, BatchCursor.SCAN_WINDOW_BYTES)) {
      while (cursor.next()) {
        rebuilt = reindex(rebuilt, cursor.header());
      }
    }
  }

  /**
   * Writes out the indexes, and returns the summary to pass to {@link #writeSummary} after an
   * fsync.
   */
  public synchronized SegmentSummary summarize() throws IOException {
    try (SharedFile.Pin pin = log.pin()) {
      pin.file().truncate(bounds.sizeBytes()); // This removes any bytes that a failed write left.
    }
    return new SegmentSummary(bounds, index.offsets.flush(), index.times.flush(), txnIndex.flush());
  }

  public void fsync() throws IOException {
    for (SharedFile file : files()) {
      if (file.exists()) {
        try (SharedFile.Pin pin = file.pin()) {
          pin.file().fsync();
        }
      }
    }
  }

  public void fsyncLogFile() throws IOException {
    try (SharedFile.Pin pin = log.pin()) {
      pin.file().fsync();
    }
  }

  /**
   * Writes the batches over themselves and fsyncs them. After a failed fsync, the kernel may
   * consider pages clean that never reached the disk.
   */
  public void rewriteLogFile() throws IOException {
    log.copyTo(log.path(), 0, 0, bounds.sizeBytes());
    fsyncLogFile();
  }

  /** Copies the batches that hold or follow {@code offset} to a new file in {@code otherDir}. */
  public void copyFrom(long offset, Path otherDir) throws IOException {
    try (BatchCursor cursor = scanFrom(offset)) {
      if (cursor.advanceTo(offset)) {
        Path copy = LogFileType.LOG.in(otherDir, cursor.header().baseOffset());
        log.copyTo(copy, cursor.position(), 0, bounds.sizeBytes() - cursor.position());
      }
    }
  }

  /** Moves all of the segment's files except the summary. */
  public void moveTo(Path newDir) throws IOException {
    for (SharedFile file : files()) {
      file.moveTo(newDir);
    }
    dir = newDir;
  }

  /**
   * Brings the copy of the batches in {@code otherDir} up to date, and returns how many bytes that
   * took.
   */
  public long copyNewBytesTo(Path otherDir) throws IOException {
    return copyNewBytesTo(otherDir, Long.MAX_VALUE);
  }

  /**
   * Extends the copy as the other method does, but not beyond the segment's first {@code
   * untilBytes}.
   */
  public long copyNewBytesTo(Path otherDir, long untilBytes) throws IOException {
    return log.copyNewBytesTo(otherDir, Math.min(untilBytes, bounds.sizeBytes()));
  }

  /**
   * Completes the copy in {@code otherDir}, and returns it as a segment. Nothing may be appended
   * meanwhile.
   */
  public LogSegment completeCopyIn(Path otherDir) throws IOException {
    SegmentSummary summary = summarize();
    copyNewBytesTo(otherDir);
    for (IndexFile each : index.both()) {
      each.file().copyNewBytesTo(otherDir, Long.MAX_VALUE);
    }
    if (summary.txnIndex().entries() > 0) {
      txnIndex.file().copyNewBytesTo(otherDir, Long.MAX_VALUE);
    }
    var copy = new LogSegment(openFiles, otherDir, baseOffset);
    copy.restore(summary);
    copy.inheritModifiedTime(this);
    copy.summarized = summarized;
    return copy;
  }

  public void writeSummary(SegmentSummary summary) throws IOException {
    disk.replace(LogFileType.SUMMARY.in(dir, baseOffset), summary.toBytes());
    synchronized (this) {
      summarized = bounds.sizeBytes() == summary.bounds().sizeBytes();
    }
  }

  /**
   * Reads whole batches, from the one that holds or follows {@code offset} to the last one before
   * {@code untilOffset} that fits.
   *
   * @param atLeastOne true to return the first batch even if it does not fit
   */
  public LogSlice read(long offset, long untilOffset, int maxBytes, boolean atLeastOne)
      throws IOException {
    if (!atLeastOne && openFiles.isExhausted()) {
      // A slice pins its file until it has been sent, and descriptors have run out. A later fetch
      // gets these records.
      return new LogSlice(Records.EMPTY, -1, true);
    }
    return new SegmentReader(this, bounds).read(offset, untilOffset, maxBytes, atLeastOne);
  }

  /** Returns a cursor that starts at the index entry before {@code offset}. */
  public BatchCursor scanFrom(long offset) throws IOException {
    return cursor(positionBefore(offset), bounds, BatchCursor.SCAN_WINDOW_BYTES);
  }

  /**
   * Is like {@link #scanFrom}, for a reader of headers, which has no use for the bytes between
   * them.
   */
  public BatchCursor headersFrom(long offset) throws IOException {
    return cursor(positionBefore(offset), bounds, BatchCursor.LOOKUP_WINDOW_BYTES);
  }

  BatchCursor cursor(int position, SegmentBounds readableBounds, int windowBytes)
      throws IOException {
    return new BatchCursor(log, position, readableBounds.sizeBytes(), baseOffset, windowBytes);
  }

  /** Returns an offset before which every record is older than {@code timestamp}. */
  public synchronized long offsetBefore(long timestamp) throws IOException {
    return baseOffset + verified(index.times).valueAtKey(timestamp - 1);
  }

  synchronized int positionBefore(long offset) throws IOException {
    return offset <= baseOffset ? 0 : verified(index.offsets).valueAtKey(offset - baseOffset);
  }

  /** Returns the first offset from {@code offset} on that is indexed, or else the next offset. */
  public synchronized long indexedOffsetFrom(long offset) throws IOException {
    long key = verified(index.offsets).keyAtLeast(offset - baseOffset);
    return key < 0 ? bounds.nextOffset() : baseOffset + key;
  }

  synchronized int batchAtOrBefore(int position) throws IOException {
    return verified(index.offsets).valueAtMost(position);
  }

  /**
   * Closes the segment, and truncates its file before the batch that holds or follows {@code
   * offset}. It deletes the summary, so what is left has to be recovered.
   */
  public void truncateTo(long offset) throws IOException {
    int position;
    try (BatchCursor cursor = scanFrom(offset)) {
      cursor.advanceTo(offset);
      position = cursor.position();
    }
    close();
    disk.delete(LogFileType.SUMMARY.in(dir, baseOffset));
    disk.fsyncDirectory(dir);
    // An emptied segment is appended to again. It gets a new file, so that a response that is still
    // being sent cannot read the new records.
    if (position == 0) {
      disk.replace(log.path(), new byte[0]);
      return;
    }
    try (DiskFile file = disk.open(log.path())) {
      file.truncate(position);
      file.fsync();
    }
  }

  /** Closes the segment. Responses that have pinned its file can still be sent. */
  public void close() {
    files().forEach(SharedFile::retire);
  }

  public void delete() throws IOException {
    close();
    LogFileType.deleteSegment(disk, dir, baseOffset);
  }

  private List<SharedFile> files() {
    return List.of(index.offsets.file(), index.times.file(), txnIndex.file(), log);
  }
}
