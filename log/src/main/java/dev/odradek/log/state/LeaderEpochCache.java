package dev.odradek.log.state;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The offset at which each leader epoch began. */
public final class LeaderEpochCache {
  public static final int NO_EPOCH = -1;

  /** Where an epoch ends: the first offset that belongs to a later one. */
  public record EpochEndOffset(int epoch, long endOffset) {
    public static final EpochEndOffset UNKNOWN = new EpochEndOffset(NO_EPOCH, -1);
  }

  private final TreeMap<Integer, Long> startOffsetByEpoch = new TreeMap<>();
  private final TreeMap<Long, Integer> epochByStartOffset = new TreeMap<>();
  private int latestEpoch = NO_EPOCH;

  /** Reads Kafka's {@code leader-epoch-checkpoint}, or returns null if the text is damaged. */
  public static @Nullable LeaderEpochCache parse(byte[] content) {
    List<String> words = List.of(new String(content, UTF_8).strip().split("\\s+", -1));
    try {
      if (words.size() < 2 || words.size() != 2 + 2 * Integer.parseInt(words.get(1))) {
        return null;
      }
      var cache = new LeaderEpochCache();
      for (int i = 2; i < words.size(); i += 2) {
        cache.assign(Integer.parseInt(words.get(i)), Long.parseLong(words.get(i + 1)));
      }
      return cache;
    } catch (NumberFormatException e) {
      return null;
    }
  }

  public byte[] toBytes() {
    var text = new StringBuilder("0\n" + startOffsetByEpoch.size() + "\n");
    startOffsetByEpoch.forEach((epoch, offset) -> text.append(epoch + " " + offset + "\n"));
    return text.toString().getBytes(UTF_8);
  }

  /** Notes that {@code offset} belongs to {@code epoch}, if that epoch is new. */
  public void assign(int epoch, long offset) {
    if (epoch > latestEpoch) {
      truncateFromEnd(offset); // An epoch in which nothing was written leaves no trace.
      startOffsetByEpoch.put(epoch, offset);
      epochByStartOffset.put(offset, epoch);
      latestEpoch = epoch;
    }
  }

  /** Forgets the epochs that began at or after {@code offset}. */
  public void truncateFromEnd(long offset) {
    Map<Long, Integer> later = epochByStartOffset.tailMap(offset);
    later.values().forEach(startOffsetByEpoch::remove);
    later.clear();
    latestEpoch = startOffsetByEpoch.isEmpty() ? NO_EPOCH : startOffsetByEpoch.lastKey();
  }

  /** Forgets the epochs that ended before {@code offset}. */
  public void truncateFromStart(long offset) {
    Map<Long, Integer> earlier =
        epochByStartOffset.headMap(requireNonNullElse(epochByStartOffset.floorKey(offset), 0L));
    earlier.values().forEach(startOffsetByEpoch::remove);
    earlier.clear();
  }

  public int latestEpoch() {
    return latestEpoch;
  }

  public int epochForOffset(long offset) {
    Map.Entry<Long, Integer> entry = epochByStartOffset.floorEntry(offset);
    return entry == null ? NO_EPOCH : entry.getValue();
  }

  /** The end of the largest known epoch that is not above {@code epoch}. */
  public EpochEndOffset endOffsetFor(int epoch, long logEndOffset) {
    if (epoch < 0 || epoch > latestEpoch) {
      return EpochEndOffset.UNKNOWN;
    }
    Map.Entry<Integer, Long> next = startOffsetByEpoch.higherEntry(epoch);
    return new EpochEndOffset(
        requireNonNullElse(startOffsetByEpoch.floorKey(epoch), epoch),
        next == null ? logEndOffset : next.getValue());
  }
}
