package dev.odradek.server.console.query;

import dev.odradek.protocol.message.ApiKey;
import dev.odradek.protocol.message.ProduceRequest;
import dev.odradek.protocol.message.ProduceRequest.PartitionProduceData;
import dev.odradek.protocol.message.ProduceRequest.TopicProduceData;
import dev.odradek.protocol.message.ProduceResponse;
import dev.odradek.protocol.message.ProduceResponse.PartitionProduceResponse;
import dev.odradek.protocol.wire.BufferedRecords;
import dev.odradek.server.http.HttpPrincipal;
import io.netty.buffer.Unpooled;
import java.util.Base64;
import java.util.List;

/** Appends a batch through the Produce handler, which authorizes and validates it. */
public record ProduceCommandHandler(InternalRequestSender requests)
    implements QueryHandler<ProduceCommand, PartitionOffset> {
  /** The last version of the request that identifies topics by name. */
  private static final int VERSION = 12;

  @Override
  public PartitionOffset handle(HttpPrincipal principal, ProduceCommand command) {
    var records =
        new BufferedRecords(Unpooled.wrappedBuffer(Base64.getDecoder().decode(command.batch())));
    var request =
        new ProduceRequest()
            .acks((short) -1)
            .timeoutMs(InternalRequestSender.WRITE_TIMEOUT_MS)
            .topicData(
                List.of(
                    new TopicProduceData()
                        .name(command.topic())
                        .partitionData(
                            List.of(
                                new PartitionProduceData()
                                    .index(command.partition())
                                    .records(records)))));
    PartitionProduceResponse stored =
        requests
            .send(principal, ApiKey.PRODUCE, VERSION, request, ProduceResponse.class)
            .responses()
            .get(0)
            .partitionResponses()
            .get(0);
    ProtocolDescriptions.throwIfError(stored.errorCode(), stored.errorMessage());
    return new PartitionOffset(command.partition(), stored.baseOffset());
  }
}
