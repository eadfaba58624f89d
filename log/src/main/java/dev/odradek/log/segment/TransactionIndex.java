package dev.odradek.log.segment;

import dev.odradek.log.file.SharedFile;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/**
 * A segment's {@code .txnindex}: the transactions that its markers abort, in their order. One
 * thread writes, and any may read.
 */
final class TransactionIndex {
  private static final short VERSION = 0;
  private static final int ENTRY_BYTES = 34;
  private static final int ENTRIES_PER_READ = 128;

  private final SharedFile file;
  private volatile IndexFile.Digest digest = IndexFile.Digest.EMPTY;

  TransactionIndex(SharedFile file) {
    this.file = file;
  }

  SharedFile file() {
    return file;
  }

  /** Writes the next entry, which does not count until it is added. So adding cannot fail. */
  void prepare(AbortedTxn abortedTxn) throws IOException {
    ByteBuffer entry =
        ByteBuffer.allocate(ENTRY_BYTES).putShort(VERSION).putLong(abortedTxn.producerId());
    entry
        .putLong(abortedTxn.firstOffset())
        .putLong(abortedTxn.markerOffset())
        .putLong(abortedTxn.lastStableOffset());
    try (SharedFile.Pin pin = file.pin()) {
      pin.file().write(entry.flip(), (long) digest.entries() * ENTRY_BYTES);
    }
  }

  void add(AbortedTxn abortedTxn) {
    digest = with(digest, abortedTxn);
  }

  private static IndexFile.Digest with(IndexFile.Digest before, AbortedTxn abortedTxn) {
    long checksum = before.checksum();
    for (long field :
        new long[] {
          abortedTxn.producerId(),
          abortedTxn.firstOffset(),
          abortedTxn.markerOffset(),
          abortedTxn.lastStableOffset()
        }) {
      checksum = IndexFile.mix(checksum, field, 0);
    }
    return new IndexFile.Digest(before.entries() + 1, checksum);
  }

  /** Makes the file, if there is one, hold exactly the entries, without syncing it. */
  IndexFile.Digest flush() throws IOException {
    if (file.exists()) {
      try (SharedFile.Pin pin = file.pin()) {
        pin.file().truncate((long) digest.entries() * ENTRY_BYTES);
      }
    }
    return digest;
  }

  /** Takes up the file if it is as it was sealed, and returns whether it is. */
  boolean restore(IndexFile.Digest expected) throws IOException {
    IndexFile.Digest found = IndexFile.Digest.EMPTY;
    try {
      while (found.entries() < expected.entries()) {
        for (AbortedTxn abortedTxn : read(found.entries(), expected.entries())) {
          found = with(found, abortedTxn);
        }
      }
    } catch (EOFException e) {
      return false;
    }
    boolean isIntact = found.checksum() == expected.checksum();
    digest = isIntact ? found : IndexFile.Digest.EMPTY;
    return isIntact;
  }

  /** Adds those that overlap the offsets, and returns whether a later segment could have more. */
  boolean collect(long fromOffset, long untilOffset, List<AbortedTxn> found) throws IOException {
    int entries = digest.entries();
    for (int next = firstEndingFrom(fromOffset, entries);
        next < entries;
        next += ENTRIES_PER_READ) {
      for (AbortedTxn abortedTxn : read(next, entries)) {
        if (abortedTxn.firstOffset() < untilOffset) {
          found.add(abortedTxn);
        }
        if (abortedTxn.lastStableOffset() >= untilOffset) {
          return false;
        }
      }
    }
    return true;
  }

  private int firstEndingFrom(long offset, int entries) throws IOException {
    int low = 0;
    for (int high = entries; low < high; ) {
      int middle = (low + high) >>> 1;
      if (read(middle, middle + 1).get(0).markerOffset() < offset) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }

  /** As many of the entries as make one read. */
  private List<AbortedTxn> read(int first, int until) throws IOException {
    var chunk = ByteBuffer.allocate(Math.min(ENTRIES_PER_READ, until - first) * ENTRY_BYTES);
    try (SharedFile.Pin pin = file.pin()) {
      pin.file().read(chunk, (long) first * ENTRY_BYTES);
    }
    List<AbortedTxn> abortedTxns = new ArrayList<>();
    for (chunk.flip(); chunk.hasRemaining(); ) {
      chunk.position(chunk.position() + Short.BYTES);
      abortedTxns.add(
          new AbortedTxn(chunk.getLong(), chunk.getLong(), chunk.getLong(), chunk.getLong()));
    }
    return abortedTxns;
  }
}
