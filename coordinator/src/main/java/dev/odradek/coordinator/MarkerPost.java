package dev.odradek.coordinator;

import dev.odradek.protocol.TopicPartition;
import dev.odradek.protocol.record.Marker;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/** Takes a transaction's marker to its partitions, wherever they are led. */
public interface MarkerPost {
  /** Makes one attempt, and completes with the partitions that still need the marker. */
  CompletableFuture<Set<TopicPartition>> deliver(Marker marker, Set<TopicPartition> partitions);
}
