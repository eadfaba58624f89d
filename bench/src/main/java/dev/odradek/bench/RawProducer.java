package dev.odradek.bench;

import static dev.odradek.protocol.ErrorCode.NONE;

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
import dev.odradek.protocol.wire.BufferedRecords;
import java.io.IOException;
import java.util.List;

/** A connection that sends one pre-encoded Produce again and again, with acks=all. */
final class RawProducer implements AutoCloseable {
  static final int RECORD_BYTES = 100;
  private static final int VERSION = 8;

  private final Link link;
  private final String topic;
  private byte[] produce;

  RawProducer(int port, String topic, int recordsPerBatch) throws IOException {
    this(new Link(port), topic, recordsPerBatch);
  }

  RawProducer(Link link, String topic, int recordsPerBatch) throws IOException {
    this.link = link;
    this.topic = topic;
    var batch = new BatchBuilder(Compression.NONE);
    for (int i = 0; i < recordsPerBatch; i++) {
      batch.add(System.currentTimeMillis(), null, new byte[RECORD_BYTES]);
    }
    produce = encode(batch);
  }

  private byte[] encode(BatchBuilder batch) throws IOException {
    var data = new PartitionProduceData().records(new BufferedRecords(batch.build().buffer()));
    return Link.frame(
        ApiKey.PRODUCE,
        VERSION,
        new ProduceRequest()
            .acks((short) -1)
            .timeoutMs(30_000)
            .topicData(List.of(new TopicProduceData().name(topic).partitionData(List.of(data)))));
  }

  /** Asks for the topic, which makes it, and says whether a write to it then succeeds. */
  boolean tryFirstWrite() throws IOException {
    var request = new MetadataRequest().topics(List.of(new MetadataRequestTopic().name(topic)));
    if (((MetadataResponse) link.call(ApiKey.METADATA, VERSION, request))
            .topics()
            .get(0)
            .errorCode()
        != NONE) {
      return false;
    }
    send();
    return outcome() == NONE;
  }

  void send() throws IOException {
    link.send(produce);
  }

  /** Writes another batch, which from now on is the one that is sent. */
  void write(BatchBuilder batch) throws IOException {
    produce = encode(batch);
    send();
    awaitAcknowledgement();
  }

  void awaitAcknowledgement() throws IOException {
    Link.check(outcome(), "A write");
  }

  private ErrorCode outcome() throws IOException {
    return ProduceResponse.read(link.response(), VERSION)
        .responses()
        .get(0)
        .partitionResponses()
        .get(0)
        .errorCode();
  }

  @Override
  public void close() throws IOException {
    link.close();
  }
}
