package dev.odradek.server.console.query;

import static dev.odradek.metadata.security.AclOperation.DESCRIBE;
import static dev.odradek.metadata.security.ResourceType.TOPIC;

import dev.odradek.replica.Partition;
import dev.odradek.replica.read.FetchIsolation;
import dev.odradek.replica.read.OffsetLookup;
import dev.odradek.server.http.HttpPrincipal;
import dev.odradek.server.json.SchemaName;
import java.util.List;

/**
 * Asks the leader of some partitions for the first offset at or after a timestamp, as ListOffsets
 * does. Where there is no such record, the result is the high watermark.
 */
public record OffsetsForTimeQuery(String topic, List<Integer> partitions, long timestamp)
    implements BrokerQuery<OffsetsForTimeQuery.PartitionOffsets> {
  @SchemaName("Positions")
  public record PartitionOffsets(List<PartitionOffset> positions) {}

  @Override
  public PartitionOffsets answer(ConsoleBackend desk, HttpPrincipal principal) {
    desk.require(principal, DESCRIBE, TOPIC, topic);
    return new PartitionOffsets(
        partitions.stream()
            .map(index -> new PartitionOffset(index, find(desk.led(topic, index), timestamp)))
            .toList());
  }

  static long find(Partition partition, long timestamp) {
    long end = partition.log().view().highWatermark();
    OffsetLookup found =
        OffsetLookup.find(
            partition, timestamp, Partition.ANY_EPOCH, FetchIsolation.of(true, (byte) 0));
    ProtocolDescriptions.throwIfError(found.error(), null);
    return found.offset() < 0 ? end : found.offset();
  }
}
