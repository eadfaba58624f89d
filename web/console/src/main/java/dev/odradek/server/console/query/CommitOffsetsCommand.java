package dev.odradek.server.console.query;

import static dev.odradek.protocol.ErrorCode.NON_EMPTY_GROUP;
import static dev.odradek.protocol.ErrorCode.UNKNOWN_MEMBER_ID;

import dev.odradek.protocol.message.ApiKey;
import dev.odradek.protocol.message.OffsetCommitRequest;
import dev.odradek.protocol.message.OffsetCommitRequest.OffsetCommitRequestPartition;
import dev.odradek.protocol.message.OffsetCommitRequest.OffsetCommitRequestTopic;
import dev.odradek.protocol.message.OffsetCommitResponse;
import dev.odradek.server.http.HttpApiException;
import dev.odradek.server.http.HttpPrincipal;
import java.util.List;

/** Has a group's coordinator commit offsets in one topic. It fails if the group has members. */
public record CommitOffsetsCommand(String group, String topic, List<PartitionOffset> positions)
    implements BrokerQuery<OffsetsForTimeQuery.PartitionOffsets> {
  /** The last version of the request that identifies topics by name. */
  private static final int VERSION = 9;

  @Override
  public OffsetsForTimeQuery.PartitionOffsets answer(ConsoleBackend desk, HttpPrincipal principal) {
    List<OffsetCommitRequestPartition> partitions =
        positions.stream()
            .map(
                each ->
                    new OffsetCommitRequestPartition()
                        .partitionIndex(each.partition())
                        .committedOffset(each.offset()))
            .toList();
    var request =
        new OffsetCommitRequest()
            .groupId(group)
            .topics(List.of(new OffsetCommitRequestTopic().name(topic).partitions(partitions)));
    for (var result :
        desk.send(principal, ApiKey.OFFSET_COMMIT, VERSION, request, OffsetCommitResponse.class)
            .topics()
            .get(0)
            .partitions()) {
      if (result.errorCode() == UNKNOWN_MEMBER_ID) {
        throw new HttpApiException(
            NON_EMPTY_GROUP,
            "The group has members, which would write over the new offsets. Stop them first.");
      }
      ProtocolDescriptions.throwIfError(result.errorCode(), null);
    }
    return new OffsetsForTimeQuery.PartitionOffsets(positions);
  }
}
