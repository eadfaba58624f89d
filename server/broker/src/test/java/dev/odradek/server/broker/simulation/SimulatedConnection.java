package dev.odradek.server.broker.simulation;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.odradek.protocol.interbroker.InterBrokerClient;
import dev.odradek.protocol.message.ApiKey;
import dev.odradek.protocol.wire.Message;
import dev.odradek.protocol.wire.WireReader;
import dev.odradek.protocol.wire.WireWriter;
import dev.odradek.server.authorizer.Permissions;
import dev.odradek.server.broker.simulation.EventScheduler.Incarnation;
import dev.odradek.server.broker.simulation.EventScheduler.OrderedExecutor;
import dev.odradek.server.network.RequestServices;
import dev.odradek.server.request.ConnectionInfo;
import dev.odradek.server.request.Request;
import dev.odradek.server.request.RequestContext;
import dev.odradek.server.security.SaslServerAuthenticator;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * A simulated connection to a broker. It carries real frames, and the broker's real handlers
 * respond.
 */
final class SimulatedConnection implements InterBrokerClient.BrokerConnection {
  private final ConnectionInfo connectionInfo;
  private final byte[] clientId;
  private final EventScheduler scheduler;
  private final SimulatedHost target;
  private final BooleanSupplier isBlocked;
  private final Incarnation server;
  private final OrderedExecutor toServer;
  private final OrderedExecutor toClient;
  private final CompletableFuture<InterBrokerClient.CloseReason> ended = new CompletableFuture<>();
  private final Deque<CompletableFuture<?>> pending = new ArrayDeque<>();
  private final Deque<SimulatedRequest> arrived = new ArrayDeque<>();

  /** Whether something was lost, after which nothing else arrives either. */
  private boolean isBroken;

  private final List<Runnable> closeActions = new ArrayList<>(0);
  private Consumer<Message> onHandled = response -> {};
  private boolean isClosed;
  private int unhandledRequests;
  private RequestServices services;

  SimulatedConnection(
      EventScheduler scheduler,
      Incarnation client,
      SimulatedHost target,
      BooleanSupplier isBlocked) {
    this.scheduler = scheduler;
    this.target = target;
    this.isBlocked = isBlocked;
    connectionInfo =
        new ConnectionInfo(
            "PLAINTEXT", new InetSocketAddress(0), new InetSocketAddress(target.nextClientPort()));
    clientId = (client.equals(scheduler.world) ? "" : InterBrokerClient.CLIENT_ID).getBytes(UTF_8);
    server = target.incarnation();
    toServer = scheduler.new OrderedExecutor(server);
    toClient = scheduler.new OrderedExecutor(client);
    if (!isLost() && server.hasEnded) {
      end(InterBrokerClient.CloseReason.REFUSED);
    }
    target.onExit(this::reset);
  }

  /** Returns true until either side has begun to close the connection. */
  boolean isOpen() {
    return !isClosed && !server.hasEnded;
  }

  /**
   * Returns true if a request may yet have an effect, which it can after the connection has closed.
   */
  boolean isServing() {
    return unhandledRequests > 0 && !server.hasEnded;
  }

  /** Shows the observer each response as its handler completes, even one that is then lost. */
  void onHandled(Consumer<Message> observer) {
    onHandled = observer;
  }

  private boolean isLost() {
    if (!isBroken && (isBlocked.getAsBoolean() || target.isUnplugged())) {
      isBroken = true;
      scheduler.world.schedule(scheduler.random.nextInt(1000), this::close);
    }
    return isBroken;
  }

  private void reset() {
    if (!isLost()) {
      close();
    }
  }

  @Override
  public <R> CompletableFuture<R> send(ApiKey key, Message request, Function<Message, R> reader) {
    var result = new CompletableFuture<R>();
    pending.add(result);
    if (ended.isDone()) {
      close();
    } else if (!isLost()) {
      ByteBuf header =
          Unpooled.buffer()
              .writeShort(key.id())
              .writeShort(key.highestVersion())
              .writeInt(0)
              .writeShort(clientId.length)
              .writeBytes(clientId)
              .writeByte(0);
      ByteBuf frame = encode(header, request, key);
      unhandledRequests++;
      toServer.execute(
          () ->
              arrive(
                  new SimulatedRequest(
                      key, frame, response -> complete(result, reader, response))));
    }
    return result;
  }

  private static ByteBuf encode(ByteBuf start, Message message, ApiKey key) {
    var out = new WireWriter(start);
    message.write(out, key.highestVersion());
    ByteBuf whole = Unpooled.buffer();
    try {
      out.copyTo(whole);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return whole;
  }

  private <R> void complete(
      CompletableFuture<R> result, Function<Message, R> reader, Message response) {
    if (!result.isDone()) {
      pending.remove();
      result.complete(reader.apply(response));
    }
  }

  private void arrive(SimulatedRequest request) {
    arrived.add(request);
    if (arrived.size() > 1) {
      arrived.element().stopWaiting();
    }
    startNext();
  }

  /** As on a real connection, a Produce may start once those before it have appended. */
  private void startNext() {
    int count = 0;
    long sizeBytes = 0;
    for (SimulatedRequest each : arrived) {
      if (!each.isStarted) {
        if (count == 0
            || (each.key == ApiKey.PRODUCE && services.produceWindow().hasRoom(count, sizeBytes))) {
          each.start();
        }
        return;
      }
      if (!each.hasAppended) {
        return;
      }
      count++;
      sizeBytes += each.frame.writerIndex();
    }
  }

  private void respondInOrder() {
    while (!arrived.isEmpty() && arrived.element().response != null) {
      arrived.remove().respond();
    }
    startNext();
  }

  @Override
  public CompletableFuture<InterBrokerClient.CloseReason> whenClosed() {
    return ended;
  }

  @Override
  public void close() {
    end(InterBrokerClient.CloseReason.OTHER);
  }

  private void end(InterBrokerClient.CloseReason ending) {
    isClosed = true;
    if (!closeActions.isEmpty()) {
      toServer.execute(this::runCloseActions);
    }
    toClient.execute(
        () -> {
          ended.complete(ending);
          List<CompletableFuture<?>> failed = List.copyOf(pending);
          pending.clear();
          failed.forEach(result -> result.completeExceptionally(new IOException("closed")));
        });
  }

  private void runCloseActions() {
    while (!closeActions.isEmpty()) {
      closeActions.remove(0).run();
    }
    List.copyOf(arrived).forEach(SimulatedRequest::stopWaiting);
  }

  private final class SimulatedRequest implements RequestContext {
    private final ApiKey key;
    private final ByteBuf frame;
    private final Consumer<Message> recipient;
    private Runnable respondNow = () -> {};
    private boolean isStarted;
    private boolean hasAppended;
    private Message response;

    SimulatedRequest(ApiKey key, ByteBuf frame, Consumer<Message> recipient) {
      this.key = key;
      this.frame = frame;
      this.recipient = recipient;
    }

    void start() {
      isStarted = true;
      target
          .whenServing()
          .thenComposeAsync(
              serving -> {
                services = serving;
                Request request = serving.dispatchTable().decode(frame);
                return request.route().handle(this, request.body());
              },
              toServer)
          .whenComplete(
              (response, failure) -> {
                unhandledRequests--;
                scheduler.verify(server, () -> onHandled.accept(response));
                toServer.execute(() -> finish(response, failure));
              });
    }

    private void finish(Message result, Throwable failure) {
      if (failure != null) {
        throw new AssertionError("A handler failed", failure);
      }
      response = result;
      respondInOrder();
    }

    void stopWaiting() {
      respondNow.run();
    }

    /** Sends the response. Its records are read only now, as they are by sendfile. */
    private void respond() {
      try {
        ByteBuf bytes = encode(Unpooled.buffer(), response, key);
        if (!isLost()) {
          toClient.execute(
              () ->
                  recipient.accept(key.readResponse(new WireReader(bytes), key.highestVersion())));
        }
      } catch (UncheckedIOException fileWasTruncated) {
        reset();
        isBroken = true;
      } finally {
        response.releaseRecords();
      }
    }

    @Override
    public int version() {
      return key.highestVersion();
    }

    @Override
    public String clientId() {
      return "";
    }

    @Override
    public ConnectionInfo connectionInfo() {
      return connectionInfo;
    }

    @Override
    public Runnable whenClosed(Runnable action) {
      closeActions.add(action);
      if (isClosed) {
        toServer.execute(SimulatedConnection.this::runCloseActions);
      }
      return () -> closeActions.remove(action);
    }

    @Override
    public SaslServerAuthenticator authenticator() {
      throw new UnsupportedOperationException("Nobody logs in");
    }

    @Override
    public Permissions permissions() {
      return Permissions.ALL;
    }

    @Override
    public int maxFetchBytesByQuota() {
      return Integer.MAX_VALUE;
    }

    @Override
    public void exemptFromQuotas() {}

    @Override
    public Executor eventLoop() {
      return toServer;
    }

    @Override
    public void finishAppending() {
      hasAppended = true;
      if (arrived.size() > 1) {
        toServer.execute(SimulatedConnection.this::startNext);
      }
    }

    @Override
    public void onCompleteEarly(Runnable respondNow) {
      this.respondNow = respondNow;
      if (arrived.size() > 1) {
        toServer.execute(respondNow);
      }
    }

    @Override
    public void sendNoResponse() {
      throw new UnsupportedOperationException("Nothing is sent with acks=0");
    }

    @Override
    public void closeAfterResponse(String reason) {
      throw new AssertionError(reason);
    }
  }
}
