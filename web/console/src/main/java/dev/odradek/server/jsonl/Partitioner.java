package dev.odradek.server.jsonl;

/**
 * Chooses the partitions of one topic's records. A key goes where the Java producer would put it,
 * and records with neither a key nor a partition take turns.
 */
public final class Partitioner {
  private final String topic;
  private final int partitions;
  private int nextInTurn;

  public Partitioner(String topic, int partitions, int firstInTurn) {
    this.topic = topic;
    this.partitions = partitions;
    nextInTurn = firstInTurn;
  }

  /** Throws {@link IllegalArgumentException} if the record names a partition that is not there. */
  public int partitionOf(RecordLine line) {
    Integer named = line.partition();
    byte[] key = line.key();
    if (named != null && named >= partitions) {
      throw new IllegalArgumentException(
          "The topic %s has no partition %d. Choose from 0 to %d."
              .formatted(topic, named, partitions - 1));
    }
    if (named != null) {
      return named;
    }
    if (key != null) {
      return (Murmur2.hash(key) & Integer.MAX_VALUE) % partitions;
    }
    int chosen = nextInTurn;
    nextInTurn = (chosen + 1) % partitions;
    return chosen;
  }
}
