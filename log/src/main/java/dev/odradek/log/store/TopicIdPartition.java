package dev.odradek.log.store;

import dev.odradek.protocol.TopicPartition;
import dev.odradek.protocol.Uuid;
import org.jspecify.annotations.Nullable;

/** What a log is of. A topic that is made again under its old name has new logs. */
public record TopicIdPartition(TopicPartition partition, Uuid topicId) {
  // Written out, because a record's own equals and hashCode take long to link on first use.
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
