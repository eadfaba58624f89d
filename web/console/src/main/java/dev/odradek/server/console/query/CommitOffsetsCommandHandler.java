package dev.odradek.server.console.query;

import static dev.odradek.protocol.ErrorCode.NON_EMPTY_GROUP;
import static dev.odradek.protocol.ErrorCode.UNKNOWN_MEMBER_ID;

import dev.odradek.protocol.message.ApiKey;
import dev.odradek.protocol.message.OffsetCommitRequest;
import dev.odradek.protocol.message.OffsetCommitRequest.OffsetCommitRequestPartition;
import dev.odradek.protocol.message.OffsetCommitRequest.OffsetCommitRequestTopic;
import dev.odradek.protocol.message.OffsetCommitResponse;
import dev.odradek.server.console.query.OffsetsForTimeQuery.PartitionOffsets;
import dev.odradek.server.http.HttpApiException;
import dev.odradek.server.http.HttpPrincipal;
import java.util.List;

/** Commits offsets through the OffsetCommit handler, as a client outside the group would. */
public record CommitOffsetsCommandHandler(InternalRequestSender requests)
    implements QueryHandler<CommitOffsetsCommand, PartitionOffsets> {
  /** The last version of the request that identifies topics by name. */
  private static final int VERSION = 9;

  @Override
  public PartitionOffsets handle(HttpPrincipal principal, CommitOffsetsCommand command) {
    List<OffsetCommitRequestPartition> partitions =
        command.positions().stream()
            .map(
                each ->
                    new OffsetCommitRequestPartition()
                        .partitionIndex(each.partition())
                        .committedOffset(each.offset()))
            .toList();
    var request =
        new OffsetCommitRequest()
            .groupId(command.group())
            .topics(
                List.of(
                    new OffsetCommitRequestTopic().name(command.topic()).partitions(partitions)));
    for (var result :
        requests
            .send(principal, ApiKey.OFFSET_COMMIT, VERSION, request, OffsetCommitResponse.class)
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
    return new PartitionOffsets(command.positions());
  }
}
