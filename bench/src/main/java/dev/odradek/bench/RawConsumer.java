package dev.odradek.bench;

import static java.util.Objects.requireNonNull;

import dev.odradek.protocol.message.ApiKey;
import dev.odradek.protocol.message.FetchRequest;
import dev.odradek.protocol.message.FetchRequest.FetchPartition;
import dev.odradek.protocol.message.FetchRequest.FetchTopic;
import dev.odradek.protocol.message.FetchResponse;
import dev.odradek.protocol.record.BatchView;
import dev.odradek.protocol.wire.BufferedRecords;
import io.netty.buffer.ByteBuf;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** Fetches from a topic's first partition, with no session. */
final class RawConsumer {
  private static final int VERSION = 11;

  private RawConsumer() {}

  static byte[] encode(String topic, long offset, int maxBytes, int maxWaitMs) throws IOException {
    var partition = new FetchPartition().fetchOffset(offset).partitionMaxBytes(maxBytes);
    return BlockingConnection.frame(
        ApiKey.FETCH,
        VERSION,
        new FetchRequest()
            .minBytes(1)
            .maxWaitMs(maxWaitMs)
            .topics(List.of(new FetchTopic().topic(topic).partitions(List.of(partition)))));
  }

  static FetchResponse.PartitionData receive(BlockingConnection connection) throws IOException {
    var found =
        ((FetchResponse) connection.receive(ApiKey.FETCH, VERSION))
            .responses()
            .get(0)
            .partitions()
            .get(0);
    BlockingConnection.check(found.errorCode(), "A fetch");
    return found;
  }

  static FetchResponse.PartitionData fetch(
      BlockingConnection connection, String topic, long offset, int maxBytes) throws IOException {
    connection.send(encode(topic, offset, maxBytes, 0));
    return receive(connection);
  }

  /** Returns the whole batches. Apache Kafka may end a response in the middle of one. */
  static List<BatchView> batchesIn(FetchResponse.PartitionData fetched) {
    ByteBuf bytes = ((BufferedRecords) requireNonNull(fetched.records())).buffer();
    List<BatchView> batches = new ArrayList<>();
    while (bytes.isReadable(BatchView.HEADER_BYTES)
        && bytes.isReadable(BatchView.first(bytes).sizeBytes())) {
      batches.add(BatchView.first(bytes));
      bytes.skipBytes(BatchView.first(bytes).sizeBytes());
    }
    return batches;
  }
}
