package dev.odradek.metadata.cluster;

/**
 * The leader epoch of a replica's last record, and its log end offset. A later epoch ranks above a
 * longer log. The negative epochs below are stored in ZooKeeper.
 */
public record LogEnd(int leaderEpoch, long offset) implements Comparable<LogEnd> {
  public static final LogEnd EMPTY = new LogEnd(-1, 0);

  /** The partition's directory is gone, so it is not even known that the log was empty. */
  public static final LogEnd MISSING = new LogEnd(-2, 0);

  /** The replica's files cannot be read or written. */
  public static final LogEnd OFFLINE = new LogEnd(-3, 0);

  /**
   * The partition's directory is gone, and its broker has a new log directory. The old one may only
   * be misplaced.
   */
  public static final LogEnd WIPED = new LogEnd(-4, 0);

  public boolean exists() {
    return leaderEpoch >= EMPTY.leaderEpoch;
  }

  @Override
  public int compareTo(LogEnd other) {
    return leaderEpoch != other.leaderEpoch
        ? Integer.compare(leaderEpoch, other.leaderEpoch)
        : Long.compare(offset, other.offset);
  }
}
