package dev.odradek.protocol;

import org.jspecify.annotations.Nullable;

/** One partition of a topic. It prints as the name of the partition's folder. */
public record TopicPartition(String topic, int partition) {
  // Written out, because a record's own equals and hashCode take long to link on first use.
  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof TopicPartition that
        && partition == that.partition
        && topic.equals(that.topic);
  }

  @Override
  public int hashCode() {
    return 8191 * topic.hashCode() + partition;
  }

  @Override
  public String toString() {
    return topic + "-" + partition;
  }
}
