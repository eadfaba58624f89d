package dev.odradek.bench;

import static dev.odradek.protocol.ErrorCode.NONE;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.compression.Compression;
import dev.odradek.protocol.message.ApiKey;
import dev.odradek.protocol.message.MetadataRequest;
import dev.odradek.protocol.message.MetadataRequest.MetadataRequestTopic;
import dev.odradek.protocol.message.MetadataResponse;
import dev.odradek.protocol.message.ProduceRequest;
import dev.odradek.protocol.message.ProduceRequest.PartitionProduceData;
import dev.odradek.protocol.message.ProduceRequest.TopicProduceData;
import dev.odradek.protocol.message.ProduceResponse;
import dev.odradek.protocol.record.BatchBuilder;
import dev.odradek.protocol.record.BatchView;
import dev.odradek.protocol.wire.BufferedRecords;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;

/** A connection that sends one pre-encoded Produce request repeatedly, with acks=all. */
final class RawProducer implements AutoCloseable {
  static final int RECORD_BYTES = 100;
  private static final int VERSION = 8;

  private final BlockingConnection connection;
  private final String topic;
  private byte[] produce;

  RawProducer(int port, String topic, int recordsPerBatch) throws IOException {
    connection = new BlockingConnection(port);
    this.topic = topic;
    produce = encode(topic, 0, batchOf(recordsPerBatch, Compression.NONE));
  }

  /** Returns a value of {@link #RECORD_BYTES} that compresses about as well as real JSON does. */
  static byte[] sampleValue(Random random) {
    String order =
        "{\"order\":%d,\"customer\":\"%08x\",\"item\":\"%s\",\"cents\":%d,\"note\":\"leave it at the door, please\"}"
            .formatted(
                random.nextInt(10_000_000),
                random.nextInt(),
                List.of("tea", "coffee", "cocoa").get(random.nextInt(3)),
                random.nextInt(10_000));
    return Arrays.copyOf(order.getBytes(UTF_8), RECORD_BYTES);
  }

  static BatchView batchOf(int records, Compression codec) {
    var random = new Random(1);
    var batch = new BatchBuilder(codec);
    long nowMs = System.currentTimeMillis();
    IntStream.range(0, records).forEach(i -> batch.add(nowMs, null, sampleValue(random)));
    return batch.build();
  }

  static ProduceRequest request(String topic, int partition, BatchView batch) {
    var data =
        new PartitionProduceData().index(partition).records(new BufferedRecords(batch.buffer()));
    return new ProduceRequest()
        .acks((short) -1)
        .timeoutMs(30_000)
        .topicData(List.of(new TopicProduceData().name(topic).partitionData(List.of(data))));
  }

  static byte[] encode(String topic, int partition, BatchView batch) throws IOException {
    return BlockingConnection.frame(ApiKey.PRODUCE, VERSION, request(topic, partition, batch));
  }

  /**
   * Requests the topic's metadata, which auto-creates it, and returns true if a write then
   * succeeds.
   */
  boolean tryFirstWrite() throws IOException {
    var request = new MetadataRequest().topics(List.of(new MetadataRequestTopic().name(topic)));
    if (((MetadataResponse) connection.sendAndReceive(ApiKey.METADATA, VERSION, request))
            .topics()
            .get(0)
            .errorCode()
        != NONE) {
      return false;
    }
    return tryWrite();
  }

  boolean tryWrite() throws IOException {
    send();
    return outcome() == NONE;
  }

  void write() throws IOException {
    send();
    awaitAcknowledgement();
  }

  void send() throws IOException {
    connection.send(produce);
  }

  /** Writes another batch, which later writes repeat. */
  void write(BatchBuilder batch) throws IOException {
    produce = encode(topic, 0, batch.build());
    write();
  }

  void awaitAcknowledgement() throws IOException {
    BlockingConnection.check(outcome(), "A write");
  }

  private ErrorCode outcome() throws IOException {
    return ProduceResponse.read(connection.response(), VERSION)
        .responses()
        .get(0)
        .partitionResponses()
        .get(0)
        .errorCode();
  }

  @Override
  public void close() throws IOException {
    connection.close();
  }
}
