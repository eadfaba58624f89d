package dev.odradek.log.store;

import dev.odradek.protocol.TopicPartition;
import dev.odradek.protocol.Uuid;
import org.jspecify.annotations.Nullable;

/**
 * A partition together with its topic's id, which identifies a log. A topic that is recreated under
 * the same name has a new id, and so new logs.
 */
public record TopicIdPartition(TopicPartition partition, Uuid topicId) {
  // A record's generated equals and hashCode are slow to link on first use, which would delay
  // start-up.
  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof TopicIdPartition that
        && partition.equals(that.partition)
        && topicId.equals(that.topicId);
  }

  @Override
  public int hashCode() {
    return partition.hashCode();
  }
}
