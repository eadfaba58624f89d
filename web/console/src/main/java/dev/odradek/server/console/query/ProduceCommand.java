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

/**
 * Has a partition's leader append a record batch with {@code acks=all}.
 *
 * @param batch the batch, in Base64
 */
public record ProduceCommand(String topic, int partition, String batch)
    implements BrokerQuery<PartitionOffset> {
  /** The last version of the request that identifies topics by name. */
  private static final int VERSION = 12;

  @Override
  public PartitionOffset answer(ConsoleBackend desk, HttpPrincipal principal) {
    var records = new BufferedRecords(Unpooled.wrappedBuffer(Base64.getDecoder().decode(batch)));
    var request =
        new ProduceRequest()
            .acks((short) -1)
            .timeoutMs(ConsoleBackend.WRITE_TIMEOUT_MS)
            .topicData(
                List.of(
                    new TopicProduceData()
                        .name(topic)
                        .partitionData(
                            List.of(
                                new PartitionProduceData().index(partition).records(records)))));
    PartitionProduceResponse stored =
        desk.send(principal, ApiKey.PRODUCE, VERSION, request, ProduceResponse.class)
            .responses()
            .get(0)
            .partitionResponses()
            .get(0);
    ProtocolDescriptions.throwIfError(stored.errorCode(), stored.errorMessage());
    return new PartitionOffset(partition, stored.baseOffset());
  }
}
