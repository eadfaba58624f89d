package dev.odradek.log.state;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The offset at which each leader epoch began in this replica's log, stored in {@code
 * leader-epoch-checkpoint}. It is what lets a follower truncate by epoch (KIP-101, KIP-279,
 * KIP-595).
 *
 * <p>After an election, a follower may hold records that the new leader never had. Offsets alone
 * cannot show that, since both may have different records at the same offset. But each epoch has
 * only one leader, so two replicas that have a batch with the same offset and epoch agree up to
 * that batch.
 *
 * <p>A follower therefore sends the epoch of its last batch with each fetch, and the leader looks
 * up {@link #endOffsetFor} that epoch. If the leader does not have the epoch, or it ends before the
 * fetch offset, the logs have diverged, and the leader responds with the result of the lookup. The
 * follower looks that epoch up in its own cache, has {@code LogTruncation} truncate to the lower of
 * the two end offsets, and fetches again, until the logs agree.
 *
 * <p>Epochs and start offsets both increase strictly. The file is written with each checkpoint and
 * not on each new epoch: every batch carries its epoch, so recovery rebuilds the entries after the
 * recovery point.
 */
public final class LeaderEpochCache {
  public static final int NO_EPOCH = -1;

  /**
   * An epoch and its end offset, which is the start offset of the next epoch, or the log end
   * offset.
   */
  public record EpochEndOffset(int epoch, long endOffset) {
    public static final EpochEndOffset UNKNOWN = new EpochEndOffset(NO_EPOCH, -1);
  }

  private final TreeMap<Integer, Long> startOffsetByEpoch = new TreeMap<>();
  private final TreeMap<Long, Integer> epochByStartOffset = new TreeMap<>();
  private int latestEpoch = NO_EPOCH;

  /**
   * Parses Kafka's {@code leader-epoch-checkpoint} format, or returns null if the text is corrupt.
   */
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

  /** Starts {@code epoch} at {@code offset}, unless it is not above the latest epoch. */
  public void assign(int epoch, long offset) {
    if (epoch > latestEpoch) {
      // An earlier epoch in which nothing was written starts at the same offset, and is replaced.
      truncateFromEnd(offset);
      startOffsetByEpoch.put(epoch, offset);
      epochByStartOffset.put(offset, epoch);
      latestEpoch = epoch;
    }
  }

  /** Removes the epochs that began at or after {@code offset}. */
  public void truncateFromEnd(long offset) {
    Map<Long, Integer> later = epochByStartOffset.tailMap(offset);
    later.values().forEach(startOffsetByEpoch::remove);
    later.clear();
    latestEpoch = startOffsetByEpoch.isEmpty() ? NO_EPOCH : startOffsetByEpoch.lastKey();
  }

  /** Removes the epochs that have no record at or after {@code offset}. */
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

  /**
   * Returns the largest known epoch that is not above {@code epoch}, with its end offset. An epoch
   * before all known ones is returned itself, and ends where the first known one starts. An epoch
   * after the latest is unknown.
   */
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
