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
import dev.odradek.protocol.wire.Message;
import dev.odradek.protocol.wire.WireReader;
import dev.odradek.protocol.wire.WireWriter;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.util.List;

/** A connection that sends one pre-encoded Produce again and again, with acks=all. */
final class RawProducer implements AutoCloseable {
  static final int RECORD_BYTES = 100;
  private static final int VERSION = 8;

  private final Socket socket;
  private final DataInputStream in;
  private final String topic;
  private final byte[] produce;

  RawProducer(int port, String topic, int recordsPerBatch) throws IOException {
    socket = new Socket(InetAddress.getLoopbackAddress(), port);
    socket.setTcpNoDelay(true);
    socket.setSoTimeout(60_000);
    in = new DataInputStream(new BufferedInputStream(socket.getInputStream()));
    this.topic = topic;
    var batch = new BatchBuilder(Compression.NONE);
    for (int i = 0; i < recordsPerBatch; i++) {
      batch.add(System.currentTimeMillis(), null, new byte[RECORD_BYTES]);
    }
    var data = new PartitionProduceData().records(new BufferedRecords(batch.build().buffer()));
    produce =
        frame(
            ApiKey.PRODUCE,
            new ProduceRequest()
                .acks((short) -1)
                .timeoutMs(30_000)
                .topicData(
                    List.of(new TopicProduceData().name(topic).partitionData(List.of(data)))));
  }

  private static byte[] frame(ApiKey key, Message request) throws IOException {
    var out =
        new WireWriter(
            Unpooled.buffer().writeInt(0).writeShort(key.id()).writeShort(VERSION).writeInt(0));
    out.string("bench");
    request.write(out, VERSION);
    ByteBuf frame = Unpooled.buffer();
    out.copyTo(frame);
    return ByteBufUtil.getBytes(frame.setInt(0, frame.readableBytes() - Integer.BYTES));
  }

  /** Asks for the topic, which makes it, and says whether a write to it then succeeds. */
  boolean tryFirstWrite() throws IOException {
    socket
        .getOutputStream()
        .write(
            frame(
                ApiKey.METADATA,
                new MetadataRequest().topics(List.of(new MetadataRequestTopic().name(topic)))));
    if (MetadataResponse.read(response(), VERSION).topics().get(0).errorCode() != NONE) {
      return false;
    }
    send();
    return outcome() == NONE;
  }

  void send() throws IOException {
    socket.getOutputStream().write(produce);
  }

  void awaitAcknowledgement() throws IOException {
    ErrorCode error = outcome();
    if (error != NONE) {
      throw new IOException("A write failed with " + error);
    }
  }

  private ErrorCode outcome() throws IOException {
    return ProduceResponse.read(response(), VERSION)
        .responses()
        .get(0)
        .partitionResponses()
        .get(0)
        .errorCode();
  }

  private WireReader response() throws IOException {
    var bytes = new byte[in.readInt()];
    in.readFully(bytes);
    return new WireReader(Unpooled.wrappedBuffer(bytes).skipBytes(Integer.BYTES));
  }

  @Override
  public void close() throws IOException {
    socket.close();
  }
}
