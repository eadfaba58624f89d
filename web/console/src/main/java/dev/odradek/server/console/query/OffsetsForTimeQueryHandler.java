package dev.odradek.server.console.query;

import static dev.odradek.metadata.security.AclOperation.DESCRIBE;
import static dev.odradek.metadata.security.ResourceType.TOPIC;

import dev.odradek.replica.Partition;
import dev.odradek.replica.read.FetchIsolation;
import dev.odradek.replica.read.OffsetLookup;
import dev.odradek.server.console.query.OffsetsForTimeQuery.PartitionOffsets;
import dev.odradek.server.http.HttpPrincipal;

/** Looks up offsets by timestamp in partitions that this broker leads. */
public record OffsetsForTimeQueryHandler(ConsoleAuthorizer authorizer, LocalLeaders leaders)
    implements QueryHandler<OffsetsForTimeQuery, PartitionOffsets> {
  @Override
  public PartitionOffsets handle(HttpPrincipal principal, OffsetsForTimeQuery query) {
    authorizer.require(principal, DESCRIBE, TOPIC, query.topic());
    return new PartitionOffsets(
        query.partitions().stream()
            .map(
                index ->
                    new PartitionOffset(
                        index, find(leaders.get(query.topic(), index), query.timestamp())))
            .toList());
  }

  static long find(Partition partition, long timestamp) {
    long highWatermark = partition.log().view().highWatermark();
    OffsetLookup found =
        OffsetLookup.find(
            partition, timestamp, Partition.ANY_EPOCH, FetchIsolation.of(true, (byte) 0));
    ProtocolDescriptions.throwIfError(found.error(), null);
    return found.offset() < 0 ? highWatermark : found.offset();
  }
}
