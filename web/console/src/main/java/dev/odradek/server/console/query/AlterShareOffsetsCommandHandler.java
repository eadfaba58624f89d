package dev.odradek.server.console.query;

import dev.odradek.protocol.message.AlterShareGroupOffsetsRequest;
import dev.odradek.protocol.message.AlterShareGroupOffsetsRequest.AlterShareGroupOffsetsRequestPartition;
import dev.odradek.protocol.message.AlterShareGroupOffsetsRequest.AlterShareGroupOffsetsRequestTopic;
import dev.odradek.protocol.message.AlterShareGroupOffsetsResponse;
import dev.odradek.protocol.message.ApiKey;
import dev.odradek.server.console.query.OffsetsForTimeQuery.PartitionOffsets;
import dev.odradek.server.http.HttpPrincipal;
import java.util.List;

/** Sets a share group's start offsets through the AlterShareGroupOffsets handler. */
public record AlterShareOffsetsCommandHandler(InternalRequestSender requests)
    implements QueryHandler<AlterShareOffsetsCommand, PartitionOffsets> {
  @Override
  public PartitionOffsets handle(HttpPrincipal principal, AlterShareOffsetsCommand command) {
    List<AlterShareGroupOffsetsRequestPartition> partitions =
        command.positions().stream()
            .map(
                each ->
                    new AlterShareGroupOffsetsRequestPartition()
                        .partitionIndex(each.partition())
                        .startOffset(each.offset()))
            .toList();
    var request =
        new AlterShareGroupOffsetsRequest()
            .groupId(command.group())
            .topics(
                List.of(
                    new AlterShareGroupOffsetsRequestTopic()
                        .topicName(command.topic())
                        .partitions(partitions)));
    AlterShareGroupOffsetsResponse response =
        requests.send(
            principal,
            ApiKey.ALTER_SHARE_GROUP_OFFSETS,
            0,
            request,
            AlterShareGroupOffsetsResponse.class);
    ProtocolDescriptions.throwIfError(response.errorCode(), response.errorMessage());
    response
        .responses()
        .get(0)
        .partitions()
        .forEach(each -> ProtocolDescriptions.throwIfError(each.errorCode(), each.errorMessage()));
    return new PartitionOffsets(command.positions());
  }
}
