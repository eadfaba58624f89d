package dev.odradek.server.console.query;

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
  public Class<PartitionOffsets> resultType() {
    return PartitionOffsets.class;
  }
}
