package dev.odradek.metadata.cluster;

/** How far a replica's log reaches. A later epoch beats a longer log. */
public record LogEnd(int leaderEpoch, long offset) implements Comparable<LogEnd> {
  public static final LogEnd EMPTY = new LogEnd(-1, 0);

  /** The replica's folder is gone, so it does not even know that it was empty. */
  public static final LogEnd MISSING = new LogEnd(-2, 0);

  /** The replica's files cannot be reached. */
  public static final LogEnd OFFLINE = new LogEnd(-3, 0);

  /** Its broker came back with a new data folder. The old one may only be misplaced. */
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
