package dev.odradek.log.state;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The offset at which each leader epoch began. */
public final class EpochHistory {
  public static final int NO_EPOCH = -1;

  /** Where an epoch ends: the first offset that belongs to a later one. */
  public record EpochEnd(int epoch, long endOffset) {
    public static final EpochEnd UNKNOWN = new EpochEnd(NO_EPOCH, -1);
  }

  private final TreeMap<Integer, Long> startOffsets = new TreeMap<>();
  private final TreeMap<Long, Integer> byStartOffset = new TreeMap<>();
  private int latestEpoch = NO_EPOCH;

  /** Reads Kafka's {@code leader-epoch-checkpoint}, or returns null if the text is damaged. */
  public static @Nullable EpochHistory parse(byte[] content) {
    List<String> words = List.of(new String(content, UTF_8).strip().split("\\s+", -1));
    try {
      if (words.size() < 2 || words.size() != 2 + 2 * Integer.parseInt(words.get(1))) {
        return null;
      }
      var history = new EpochHistory();
      for (int i = 2; i < words.size(); i += 2) {
        history.begin(Integer.parseInt(words.get(i)), Long.parseLong(words.get(i + 1)));
      }
      return history;
    } catch (NumberFormatException e) {
      return null;
    }
  }

  public byte[] toBytes() {
    var text = new StringBuilder("0\n" + startOffsets.size() + "\n");
    startOffsets.forEach((epoch, offset) -> text.append(epoch + " " + offset + "\n"));
    return text.toString().getBytes(UTF_8);
  }

  /** Notes that {@code offset} belongs to {@code epoch}, if that epoch is new. */
  public void begin(int epoch, long offset) {
    if (epoch > latestEpoch) {
      forgetFrom(offset); // An epoch in which nothing was written leaves no trace.
      startOffsets.put(epoch, offset);
      byStartOffset.put(offset, epoch);
      latestEpoch = epoch;
    }
  }

  /** Forgets the epochs that began at or after {@code offset}. */
  public void forgetFrom(long offset) {
    Map<Long, Integer> later = byStartOffset.tailMap(offset);
    later.values().forEach(startOffsets::remove);
    later.clear();
    latestEpoch = startOffsets.isEmpty() ? NO_EPOCH : startOffsets.lastKey();
  }

  /** Forgets the epochs that ended before {@code offset}. */
  public void forgetBefore(long offset) {
    Map<Long, Integer> earlier =
        byStartOffset.headMap(requireNonNullElse(byStartOffset.floorKey(offset), 0L));
    earlier.values().forEach(startOffsets::remove);
    earlier.clear();
  }

  public int latestEpoch() {
    return latestEpoch;
  }

  public int epochAt(long offset) {
    Map.Entry<Long, Integer> entry = byStartOffset.floorEntry(offset);
    return entry == null ? NO_EPOCH : entry.getValue();
  }

  /** The end of the largest known epoch that is not above {@code epoch}. */
  public EpochEnd endOf(int epoch, long logEndOffset) {
    if (epoch < 0 || epoch > latestEpoch) {
      return EpochEnd.UNKNOWN;
    }
    Map.Entry<Integer, Long> next = startOffsets.higherEntry(epoch);
    return new EpochEnd(
        requireNonNullElse(startOffsets.floorKey(epoch), epoch),
        next == null ? logEndOffset : next.getValue());
  }
}
