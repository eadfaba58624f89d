package dev.odradek.server.traffic;

import dev.odradek.metadata.ClusterListener;
import dev.odradek.metadata.cluster.ClusterSnapshot;
import dev.odradek.metadata.cluster.Topic;
import dev.odradek.replica.Partition;
import java.util.Collection;
import java.util.Collections;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;

/** What producers have written to each topic at this broker, and what consumers have read. */
public final class TopicMeters implements ClusterListener {
  /** Bytes are those of the batches, as they were sent. */
  public record Meter(LongAdder recordsIn, LongAdder bytesIn, LongAdder bytesOut) {}

  private final Map<String, Meter> meters = new ConcurrentHashMap<>();
  private final boolean isOn;

  public TopicMeters(boolean isOn) {
    this.isOn = isOn;
  }

  private Meter of(String topic) {
    Meter known = meters.get(topic);
    return known != null
        ? known
        : meters.computeIfAbsent(
            topic, name -> new Meter(new LongAdder(), new LongAdder(), new LongAdder()));
  }

  public void countOut(String topic, int bytes) {
    if (isOn && bytes > 0) {
      of(topic).bytesOut.add(bytes);
    }
  }

  /** Brings them up to date with what the broker's partitions have counted. */
  public synchronized Map<String, Meter> read(Collection<Partition> partitions) {
    for (Partition partition : partitions) {
      Partition.Inflow inflow = partition.takeInflow();
      String topic = partition.name().topic();
      if (isOn && inflow.records() > 0 && !Topic.isInternal(topic)) {
        of(topic).recordsIn.add(inflow.records());
        of(topic).bytesIn.add(inflow.bytes());
      }
    }
    return Collections.unmodifiableMap(meters);
  }

  @Override
  public void onChange(ClusterSnapshot snapshot) {
    meters.keySet().retainAll(snapshot.topics().keySet());
  }
}
