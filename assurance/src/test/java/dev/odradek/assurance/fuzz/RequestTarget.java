package dev.odradek.assurance.fuzz;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.odradek.assurance.differential.SampleRequests;
import dev.odradek.compat.WireClient;
import dev.odradek.protocol.Uuid;
import dev.odradek.protocol.message.ApiKey;
import dev.odradek.protocol.message.MetadataRequest;
import dev.odradek.protocol.message.MetadataResponse;
import dev.odradek.testkit.EmbeddedCluster;
import dev.odradek.testkit.engine.EmbeddedClusterBuilder;
import io.netty.buffer.Unpooled;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.logging.Handler;
import java.util.logging.Level;
import java.util.logging.LogRecord;
import java.util.logging.Logger;

/**
 * Fuzzes a running broker. The input is an API key, a version and a request body. The broker must
 * not log an exception or an error.
 */
final class RequestTarget extends Handler implements FuzzTarget {
  /**
   * The broker is replaced after this many requests. They can build on each other's state, but it
   * does not pile up or lock the sender out for long.
   */
  private static final int REQUESTS_PER_BROKER = 500;

  // The root logger also gets Netty's leak reports.
  private final Logger logger = Logger.getLogger("");
  private final Queue<Throwable> faults = new ConcurrentLinkedQueue<>();
  private EmbeddedCluster broker;
  private String topicId;
  private int sent;

  RequestTarget() {
    logger.addHandler(this);
  }

  @Override
  public List<byte[]> seeds() {
    return SampleRequests.requests();
  }

  @Override
  public void run(byte[] input) throws IOException {
    if (sent++ % REQUESTS_PER_BROKER == 0) {
      restart();
    }
    ApiKey key = ApiKey.of(input[0]);
    if (key != null) {
      var wire = new WireClient(broker.bootstrapServers(), null);
      try {
        wire.sendBytes(wire.frame(key, input[1], withRealTopicId(input))).finish();
      } catch (UncheckedIOException lockedOut) { // A request may lower max.connections.
        wire.close();
      }
    }
    Throwable fault = faults.poll();
    if (fault != null) {
      throw new AssertionError(fault);
    }
  }

  private void restart() throws IOException {
    if (broker != null) {
      broker.close();
    }
    broker =
        new EmbeddedClusterBuilder()
            .topic(SampleRequests.topics().get(0), 2)
            .topic(SampleRequests.topics().get(1), 2)
            .setting("authorizer.class.name", "kafka.security.authorizer.AclAuthorizer")
            .setting("super.users", "User:ANONYMOUS")
            .start();
    try (var wire = new WireClient(broker.bootstrapServers(), null)) {
      var request =
          new MetadataRequest()
              .topics(
                  List.of(
                      new MetadataRequest.MetadataRequestTopic()
                          .name(SampleRequests.topics().get(0))));
      topicId =
          bytesOf(wire.send(request).receive(MetadataResponse.class).topics().get(0).topicId());
    }
  }

  /** Returns the request's body. The seeds cannot know a topic's id, so they have a stand-in. */
  private byte[] withRealTopicId(byte[] input) {
    return new String(input, 2, input.length - 2, ISO_8859_1)
        .replace(bytesOf(SampleRequests.TOPIC_ID), topicId)
        .getBytes(ISO_8859_1);
  }

  private static String bytesOf(Uuid id) {
    return Unpooled.copyLong(id.highBits(), id.lowBits()).toString(ISO_8859_1);
  }

  @Override
  public void publish(LogRecord line) {
    if (line.getThrown() != null) {
      faults.add(line.getThrown());
    } else if (line.getLevel().equals(Level.SEVERE)) {
      faults.add(new AssertionError(line.getMessage()));
    }
  }

  @Override
  public void flush() {}

  @Override
  public void close() {
    logger.removeHandler(this);
    if (broker != null) {
      broker.close();
    }
  }
}
