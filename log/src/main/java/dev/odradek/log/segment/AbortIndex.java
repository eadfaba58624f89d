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
final class AbortIndex {
  private static final short VERSION = 0;
  private static final int ENTRY_BYTES = 34;
  private static final int ENTRIES_PER_READ = 128;

  private final SharedFile file;
  private volatile IndexFile.Seal seal = IndexFile.Seal.EMPTY;

  AbortIndex(SharedFile file) {
    this.file = file;
  }

  SharedFile file() {
    return file;
  }

  /** Writes the next entry, which does not count until it is added. So adding cannot fail. */
  void prepare(Abort abort) throws IOException {
    ByteBuffer entry =
        ByteBuffer.allocate(ENTRY_BYTES).putShort(VERSION).putLong(abort.producerId());
    entry.putLong(abort.firstOffset()).putLong(abort.markerOffset()).putLong(abort.stableOffset());
    try (SharedFile.Pin pin = file.pin()) {
      pin.file().write(entry.flip(), (long) seal.entries() * ENTRY_BYTES);
    }
  }

  void add(Abort abort) {
    seal = with(seal, abort);
  }

  private static IndexFile.Seal with(IndexFile.Seal before, Abort abort) {
    long checksum = before.checksum();
    for (long field :
        new long[] {
          abort.producerId(), abort.firstOffset(), abort.markerOffset(), abort.stableOffset()
        }) {
      checksum = IndexFile.mix(checksum, field, 0);
    }
    return new IndexFile.Seal(before.entries() + 1, checksum);
  }

  /** Makes the file, if there is one, hold exactly the entries, without syncing it. */
  IndexFile.Seal flush() throws IOException {
    if (file.exists()) {
      try (SharedFile.Pin pin = file.pin()) {
        pin.file().truncate((long) seal.entries() * ENTRY_BYTES);
      }
    }
    return seal;
  }

  /** Takes up the file if it is as it was sealed, and returns whether it is. */
  boolean restore(IndexFile.Seal expected) throws IOException {
    IndexFile.Seal found = IndexFile.Seal.EMPTY;
    try {
      while (found.entries() < expected.entries()) {
        for (Abort abort : read(found.entries(), expected.entries())) {
          found = with(found, abort);
        }
      }
    } catch (EOFException e) {
      return false;
    }
    boolean isIntact = found.checksum() == expected.checksum();
    seal = isIntact ? found : IndexFile.Seal.EMPTY;
    return isIntact;
  }

  /** Adds those that overlap the offsets, and returns whether a later segment could have more. */
  boolean collect(long fromOffset, long untilOffset, List<Abort> found) throws IOException {
    int entries = seal.entries();
    for (int next = firstEndingFrom(fromOffset, entries);
        next < entries;
        next += ENTRIES_PER_READ) {
      for (Abort abort : read(next, entries)) {
        if (abort.firstOffset() < untilOffset) {
          found.add(abort);
        }
        if (abort.stableOffset() >= untilOffset) {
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
  private List<Abort> read(int first, int until) throws IOException {
    var chunk = ByteBuffer.allocate(Math.min(ENTRIES_PER_READ, until - first) * ENTRY_BYTES);
    try (SharedFile.Pin pin = file.pin()) {
      pin.file().read(chunk, (long) first * ENTRY_BYTES);
    }
    List<Abort> aborts = new ArrayList<>();
    for (chunk.flip(); chunk.hasRemaining(); ) {
      chunk.position(chunk.position() + Short.BYTES);
      aborts.add(new Abort(chunk.getLong(), chunk.getLong(), chunk.getLong(), chunk.getLong()));
    }
    return aborts;
  }
}
