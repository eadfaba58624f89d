package dev.odradek.coordinator;

import dev.odradek.protocol.TopicPartition;
import dev.odradek.protocol.record.TxnMarker;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/** Sends a transaction's marker to the leaders of its partitions, as WriteTxnMarkers does. */
public interface TxnMarkerSender {
  /** Makes one attempt, and completes with the partitions that still need the marker. */
  CompletableFuture<Set<TopicPartition>> send(TxnMarker marker, Set<TopicPartition> partitions);
}
