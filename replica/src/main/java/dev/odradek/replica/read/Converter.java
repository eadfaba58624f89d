package dev.odradek.replica.read;

import static dev.odradek.protocol.ErrorCode.MESSAGE_TOO_LARGE;
import static dev.odradek.protocol.ErrorCode.OFFSET_OUT_OF_RANGE;

import dev.odradek.log.LogView;
import dev.odradek.log.file.RetiredFileException;
import dev.odradek.log.segment.Abort;
import dev.odradek.protocol.compression.Codec;
import dev.odradek.protocol.compression.Compression;
import dev.odradek.protocol.legacy.MessageSetWriter;
import dev.odradek.protocol.record.BatchRewrite;
import dev.odradek.protocol.record.BatchView;
import dev.odradek.protocol.record.TooLargeException;
import dev.odradek.protocol.wire.Records;
import dev.odradek.replica.Partition;
import dev.odradek.replica.ReplicaManager;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;

/**
 * Gives old clients records in a form that they can read: messages for Fetch v0-3, and no zstd
 * before v10. It reads and compresses, so it belongs on a worker.
 *
 * <p>What it makes lies on the heap until it is sent. A response gets a share of what is left of a
 * fixed allowance, so clients that never read theirs only make later ones smaller.
 */
public final class Converter {
  private static final int FIRST_VERSION_WITH_BATCHES = 4;
  private static final int FIRST_VERSION_WITH_ZSTD = 10;
  private static final int ALLOWANCE_BYTES = 64 << 20;
  private static final int LEAST_SHARE_BYTES = 64 << 10;

  private final ReplicaManager replicas;
  private final AtomicLong heldBytes = new AtomicLong();

  public Converter(ReplicaManager replicas) {
    this.replicas = replicas;
  }

  public static boolean mayBeNeeded(int fetchVersion) {
    return fetchVersion < FIRST_VERSION_WITH_ZSTD;
  }

  /** Takes the records of {@code results}, which answer the targets in their order. */
  public List<Fetched> convert(
      List<FetchTarget> targets, List<Fetched> results, int version, int maxBytes) {
    long roomBytes = Math.min(maxBytes, Math.max(LEAST_SHARE_BYTES, freeBytes() / 8));
    boolean isFirst = true;
    List<Fetched> converted = new ArrayList<>();
    for (int i = 0; i < results.size(); i++) {
      Fetched fetched = results.get(i);
      if (fetched.records().sizeBytes() > 0) {
        int limitBytes = (int) Math.max(0, Math.min(targets.get(i).maxBytes(), roomBytes));
        long firstLimitBytes =
            isFirst ? Math.max(limitBytes, Math.max(freeBytes(), LEAST_SHARE_BYTES)) : limitBytes;
        fetched =
            convert(
                targets.get(i),
                fetched,
                version,
                new ConvertedRecords(limitBytes, firstLimitBytes, heldBytes));
        roomBytes -= fetched.records().sizeBytes();
        isFirst &= fetched.records().sizeBytes() == 0;
      }
      converted.add(fetched);
    }
    return converted;
  }

  private long freeBytes() {
    return ALLOWANCE_BYTES - heldBytes.get();
  }

  private Fetched convert(FetchTarget target, Fetched fetched, int version, ConvertedRecords out) {
    Fetched outcome = rewrite(target, fetched, version, out);
    Stream.of(fetched.records(), out)
        .filter(records -> !records.equals(outcome.records()))
        .forEach(Records::release);
    return outcome;
  }

  private Fetched rewrite(FetchTarget target, Fetched fetched, int version, ConvertedRecords out) {
    Partition partition = replicas.find(target.name());
    if (partition == null) {
      return Fetched.failed(replicas.whyAbsent(target.name()));
    }
    LogView whole = partition.log().view();
    if (target.offset() < whole.startOffset()) {
      return Fetched.failed(OFFSET_OUT_OF_RANGE);
    }
    // Markers have no old form, and a slice may hold nothing else.
    long untilOffset =
        version < FIRST_VERSION_WITH_BATCHES
            ? fetched.highWatermark()
            : fetched.slice().untilOffset();
    var view = new LogView(whole.startOffset(), untilOffset, untilOffset, whole.segments());
    List<Abort> aborts = fetched.aborts();
    try {
      if (version < FIRST_VERSION_WITH_BATCHES) {
        int magic = version < 2 ? 0 : 1;
        view.scan(
            target.offset(),
            at ->
                at.header().isControl()
                    || MessageSetWriter.write(at.load(), target.offset(), magic, out::add));
      } else if (holdsZstd(view, target.offset())) {
        // They have to be of the same segments as the markers are.
        aborts = aborts.isEmpty() ? aborts : view.abortsBetween(target.offset(), untilOffset);
        view.scan(target.offset(), at -> out.add(withoutZstd(at.load()).buffer()));
      } else {
        return fetched;
      }
    } catch (RetiredFileException e) {
      // What has been converted is right, and the next fetch finds the segment that took over.
    } catch (IOException e) {
      return out.sizeBytes() > 0 ? fetched.with(out, aborts) : Fetched.failed(partition.failure(e));
    } catch (TooLargeException e) {
      return out.sizeBytes() > 0 ? fetched.with(out, aborts) : Fetched.failed(MESSAGE_TOO_LARGE);
    }
    return fetched.with(out, aborts);
  }

  private static boolean holdsZstd(LogView view, long offset) throws IOException {
    var found = new AtomicBoolean();
    view.scan(
        offset,
        at -> {
          found.set(at.header().compression() == Compression.ZSTD);
          return !found.get();
        });
    return found.get();
  }

  private static BatchView withoutZstd(BatchView batch) {
    return batch.compression() != Compression.ZSTD
        ? batch
        : new BatchRewrite(
                Codec.usual(Compression.GZIP),
                OptionalLong.empty(),
                MessageSetWriter.MAX_RECORD_BYTES)
            .of(batch, index -> true);
  }
}
