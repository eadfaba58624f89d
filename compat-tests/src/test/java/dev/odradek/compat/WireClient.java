package dev.odradek.compat;

import static dev.odradek.protocol.ErrorCode.NONE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.odradek.metadata.cluster.Endpoint;
import dev.odradek.protocol.message.ApiKey;
import dev.odradek.protocol.message.ApiVersionsRequest;
import dev.odradek.protocol.message.ApiVersionsResponse;
import dev.odradek.protocol.message.MetadataRequest;
import dev.odradek.protocol.message.MetadataResponse;
import dev.odradek.protocol.message.SaslAuthenticateRequest;
import dev.odradek.protocol.message.SaslAuthenticateResponse;
import dev.odradek.protocol.message.SaslHandshakeRequest;
import dev.odradek.protocol.message.SaslHandshakeResponse;
import dev.odradek.protocol.wire.Message;
import dev.odradek.protocol.wire.WireReader;
import dev.odradek.protocol.wire.WireWriter;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.Socket;
import java.net.SocketException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLException;

/**
 * A blocking Kafka protocol connection that sends exactly the requests that a test gives it, and
 * checks that the responses come in order.
 */
public final class WireClient implements AutoCloseable {
  public static final String CLIENT_ID = "wire";

  private record Sent(ApiKey key, int version, int correlationId) {}

  private final Socket plain;
  private final Socket socket;
  private final Queue<Sent> inFlight = new ArrayDeque<>();
  private int correlationId;
  private String clientId = CLIENT_ID;

  /** Connects, with TLS and SASL if {@link SecuredMode} is on. */
  public static WireClient to(String address) {
    return SecuredMode.connect(address);
  }

  /** Connects without authenticating. A null context means plaintext. */
  public WireClient(String address, SSLContext tls) {
    Endpoint endpoint = Endpoint.parse("any://" + address.split(",", 2)[0]);
    try {
      plain = new Socket(endpoint.host(), endpoint.port());
      plain.setTcpNoDelay(true);
      plain.setSoTimeout(60_000);
      socket =
          tls == null
              ? plain
              : tls.getSocketFactory().createSocket(plain, endpoint.host(), endpoint.port(), true);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Sets how long to wait for a response. The default is a minute. */
  public WireClient withTimeout(Duration timeout) {
    try {
      plain.setSoTimeout((int) timeout.toMillis());
      return this;
    } catch (SocketException e) {
      throw new UncheckedIOException(e);
    }
  }

  public WireClient withClientId(String id) {
    clientId = id;
    return this;
  }

  /** Authenticates with SASL/PLAIN. */
  public WireClient logIn(String user, String password) {
    assertThat(
            send(new SaslHandshakeRequest().mechanism("PLAIN"))
                .receive(SaslHandshakeResponse.class)
                .errorCode())
        .isEqualTo(NONE);
    var proof =
        new SaslAuthenticateRequest().authBytes(("\0" + user + "\0" + password).getBytes(UTF_8));
    assertThat(send(proof).receive(SaslAuthenticateResponse.class).errorCode()).isEqualTo(NONE);
    return this;
  }

  public static ApiKey keyOf(Message request) {
    return Stream.of(ApiKey.values())
        .filter(key -> request.getClass().getSimpleName().equals(key.title() + "Request"))
        .findAny()
        .orElseThrow();
  }

  public static byte[] body(Message message, int version) {
    var out = new WireWriter(Unpooled.buffer());
    message.write(out, version);
    ByteBuf whole = Unpooled.buffer();
    try {
      out.copyTo(whole);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return ByteBufUtil.getBytes(whole);
  }

  /** Frames a request body without sending it, and records that its response is expected. */
  public byte[] frame(ApiKey key, int version, byte[] body) {
    inFlight.add(new Sent(key, version, ++correlationId));
    ByteBuf frame =
        Unpooled.buffer()
            .writeInt(0)
            .writeShort(key.id())
            .writeShort(version)
            .writeInt(correlationId);
    new WireWriter(frame).string(clientId);
    frame.writeZero(key.isFlexible(version) ? 1 : 0).writeBytes(body);
    return ByteBufUtil.getBytes(frame.setInt(0, frame.readableBytes() - Integer.BYTES));
  }

  public byte[] frame(Message request, int version) {
    return frame(keyOf(request), version, body(request, version));
  }

  public WireClient sendBytes(byte[] bytes) {
    try {
      socket.getOutputStream().write(bytes);
      return this;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public WireClient send(Message request, int version) {
    return sendBytes(frame(request, version));
  }

  /** Sends the request in its highest version. */
  public WireClient send(Message request) {
    return send(request, keyOf(request).highestVersion());
  }

  public WireClient expectNoResponse() {
    inFlight.remove();
    return this;
  }

  public <R> R receive(Class<R> type) {
    return receive(type, inFlight.element().version());
  }

  public <R> R receive(Class<R> type, int version) {
    Sent sent = inFlight.remove();
    ByteBuf frame = Unpooled.wrappedBuffer(receiveFrame());
    assertThat(frame.readInt()).as("the correlation id").isEqualTo(sent.correlationId());
    frame.skipBytes(sent.key().isFlexible(version) && sent.key() != ApiKey.API_VERSIONS ? 1 : 0);
    Message response = sent.key().readResponse(new WireReader(frame), version);
    assertThat(frame.readableBytes()).as("bytes after the response").isZero();
    return type.cast(response);
  }

  public byte[] receiveFrame() {
    try {
      var stream = new DataInputStream(socket.getInputStream());
      int sizeBytes = stream.readInt();
      byte[] bytes = stream.readNBytes(sizeBytes);
      if (bytes.length < sizeBytes) {
        throw new EOFException();
      }
      return bytes;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public boolean hasResponse() {
    try {
      return socket.getInputStream().available() > 0 || plain.getInputStream().available() > 0;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /**
   * Blocks until the broker sends a byte or closes the connection, and returns true if it closed
   * it.
   */
  public boolean isClosedByBroker() {
    try {
      return socket.getInputStream().read() < 0;
    } catch (SocketException | SSLException reset) {
      return true;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Shuts down the output, and reads until the broker has closed the connection too. */
  public void finish() throws IOException {
    try {
      socket.shutdownOutput();
      socket.getInputStream().transferTo(OutputStream.nullOutputStream());
    } catch (SocketException | SSLException reset) {
      // The broker closed first.
    }
    close();
  }

  /** Returns the versions of the API that both the broker and this codec support. */
  public List<Integer> versions(ApiKey key) {
    var range =
        send(new ApiVersionsRequest(), 0).receive(ApiVersionsResponse.class).apiKeys().stream()
            .filter(each -> each.apiKey() == key.id())
            .findAny()
            .orElseThrow();
    return IntStream.rangeClosed(
            range.minVersion(), Math.min(range.maxVersion(), key.highestVersion()))
        .boxed()
        .toList();
  }

  public MetadataResponse metadata() {
    return send(new MetadataRequest().topics(List.of())).receive(MetadataResponse.class);
  }

  /** Returns the id of the connected broker. */
  public int brokerId() {
    var brokers = metadata().brokers();
    return brokers.stream()
        .filter(broker -> broker.port() == socket.getPort())
        .findAny()
        .orElse(brokers.get(0))
        .nodeId();
  }

  @Override
  public void close() throws IOException {
    plain.close();
  }
}
