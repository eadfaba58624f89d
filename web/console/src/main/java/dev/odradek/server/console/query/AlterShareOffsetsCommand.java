package dev.odradek.server.console.query;

import dev.odradek.server.console.query.OffsetsForTimeQuery.PartitionOffsets;
import java.util.List;

/**
 * Has a share group's coordinator set its start offsets in one topic. It fails if the group has
 * members.
 */
public record AlterShareOffsetsCommand(String group, String topic, List<PartitionOffset> positions)
    implements BrokerQuery<PartitionOffsets> {
  @Override
  public Class<PartitionOffsets> resultType() {
    return PartitionOffsets.class;
  }
}
