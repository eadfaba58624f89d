package dev.odradek.metadata.cluster;

/** How far a replica's log reaches. A later epoch beats a longer log. */
public record LogEnd(int epoch, long offset) implements Comparable<LogEnd> {
  public static final LogEnd EMPTY = new LogEnd(-1, 0);

  @Override
  public int compareTo(LogEnd other) {
    return epoch != other.epoch
        ? Integer.compare(epoch, other.epoch)
        : Long.compare(offset, other.offset);
  }
}
