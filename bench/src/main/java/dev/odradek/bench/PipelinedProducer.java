package dev.odradek.bench;

import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.record.BatchView;
import java.io.EOFException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/**
 * Connections that each keep five pre-encoded Produce requests in flight, driven by one thread.
 * They are spread evenly over the partitions.
 */
final class PipelinedProducer implements AutoCloseable {
  private static final int IN_FLIGHT = 5;

  private final Selector selector = Selector.open();
  private final List<ProducerConnection> connections = new ArrayList<>();
  private final int recordsPerBatch;
  private final long[] endOffsets;
  private long acknowledged;

  private final class ProducerConnection {
    final SocketChannel channel;
    final int partition;
    final int frameBytes;
    final ByteBuffer frames;
    final ByteBuffer responses = ByteBuffer.allocateDirect(1024);

    ProducerConnection(int port, int partition, byte[] frame) throws IOException {
      this.partition = partition;
      frameBytes = frame.length;
      frames = ByteBuffer.allocateDirect(IN_FLIGHT * frameBytes);
      IntStream.range(0, IN_FLIGHT).forEach(i -> frames.put(frame));
      channel = SocketChannel.open(new InetSocketAddress(InetAddress.getLoopbackAddress(), port));
      channel
          .setOption(StandardSocketOptions.TCP_NODELAY, true)
          .configureBlocking(false)
          .register(selector, SelectionKey.OP_READ, this);
    }

    /** The socket's buffer has room for all requests in flight, so the loop hardly ever spins. */
    int send(long wanted) throws IOException {
      int count = (int) Math.min(wanted, IN_FLIGHT);
      frames.clear().limit(count * frameBytes);
      while (frames.hasRemaining()) {
        channel.write(frames);
      }
      return count;
    }

    int receive() throws IOException {
      if (channel.read(responses) < 0) {
        throw new EOFException("The broker has hung up");
      }
      int count = 0;
      for (responses.flip();
          responses.remaining() > Integer.BYTES
              && responses.remaining() - Integer.BYTES >= responses.getInt(responses.position());
          count++) {
        int end = responses.getInt() + responses.position();
        // The error follows the correlation id, one topic with its name, and one partition with its
        // index.
        int errorAt = responses.position() + 10 + responses.getShort(responses.position() + 8) + 8;
        BlockingConnection.check(ErrorCode.of(responses.getShort(errorAt)), "A write");
        endOffsets[partition] =
            Math.max(
                endOffsets[partition], responses.getLong(errorAt + Short.BYTES) + recordsPerBatch);
        responses.position(end);
      }
      responses.compact();
      return count;
    }
  }

  /** The topic has to be empty. The ports are those of its partitions' leaders. */
  PipelinedProducer(String topic, List<Integer> ports, int connectionCount, BatchView batch)
      throws IOException {
    recordsPerBatch = batch.recordCount();
    endOffsets = new long[ports.size()];
    for (int i = 0; i < connectionCount; i++) {
      int partition = i % ports.size();
      connections.add(
          new ProducerConnection(
              ports.get(partition), partition, RawProducer.encode(topic, partition, batch)));
    }
  }

  /**
   * Sends that many requests, and checks from the acknowledged offsets that every record was
   * stored.
   */
  void send(long requests) throws IOException {
    long unsent = requests;
    for (ProducerConnection connection : connections) {
      unsent -= connection.send(unsent);
    }
    for (long until = acknowledged + requests;
        acknowledged < until;
        selector.selectedKeys().clear()) {
      if (selector.select(60_000) == 0) {
        throw new IOException("The broker has stopped answering");
      }
      for (SelectionKey key : selector.selectedKeys()) {
        var connection = (ProducerConnection) key.attachment();
        int responded = connection.receive();
        acknowledged += responded;
        unsent -= connection.send(Math.min(responded, unsent));
      }
    }
    Bench.expect(acknowledged * recordsPerBatch, LongStream.of(endOffsets).sum(), "records");
  }

  @Override
  public void close() throws IOException {
    for (ProducerConnection connection : connections) {
      connection.channel.close();
    }
    selector.close();
  }
}
