package dev.odradek.server.simulation;

import dev.odradek.protocol.message.ApiKey;
import dev.odradek.protocol.peer.Peers;
import dev.odradek.protocol.wire.Message;
import dev.odradek.protocol.wire.WireReader;
import dev.odradek.protocol.wire.WireWriter;
import dev.odradek.server.access.Rights;
import dev.odradek.server.api.Caller;
import dev.odradek.server.api.Peer;
import dev.odradek.server.api.Request;
import dev.odradek.server.network.Service;
import dev.odradek.server.security.Login;
import dev.odradek.server.simulation.Timeline.Lane;
import dev.odradek.server.simulation.Timeline.Life;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * A simulated connection to a broker. It carries real frames, and the broker's real handlers
 * answer.
 */
final class Connection implements Peers.Link {
  private static final Peer PEER =
      new Peer("PLAINTEXT", new InetSocketAddress(0), new InetSocketAddress(0));

  private final Timeline timeline;
  private final Host target;
  private final BooleanSupplier isCut;
  private final Life server;
  private final Lane outward;
  private final Lane homeward;
  private final CompletableFuture<Peers.Ending> ended = new CompletableFuture<>();
  private final Deque<CompletableFuture<?>> unanswered = new ArrayDeque<>();
  private final Deque<Exchange> arrived = new ArrayDeque<>();

  /** Something was lost, so nothing after it arrives either. */
  private boolean isBroken;

  private Service service;

  Connection(Timeline timeline, Life client, Host target, BooleanSupplier isCut) {
    this.timeline = timeline;
    this.target = target;
    this.isCut = isCut;
    server = target.life();
    outward = timeline.new Lane(server);
    homeward = timeline.new Lane(client);
    if (!isLost() && server.isOver) {
      end(Peers.Ending.REFUSED);
    }
    target.onExit(this::reset);
  }

  private boolean isLost() {
    if (!isBroken && (isCut.getAsBoolean() || target.isUnplugged())) {
      isBroken = true;
      timeline.world.schedule(timeline.random.nextInt(1000), this::close);
    }
    return isBroken;
  }

  private void reset() {
    if (!isLost()) {
      close();
    }
  }

  @Override
  public <R> CompletableFuture<R> call(ApiKey key, Message request, Function<Message, R> reader) {
    var result = new CompletableFuture<R>();
    unanswered.add(result);
    if (ended.isDone()) {
      close();
    } else if (!isLost()) {
      ByteBuf header =
          Unpooled.buffer()
              .writeShort(key.id())
              .writeShort(key.highestVersion())
              .writeInt(0)
              .writeShort(0)
              .writeByte(0);
      ByteBuf frame = encode(header, request, key);
      outward.execute(
          () -> arrive(new Exchange(key, frame, response -> answer(result, reader, response))));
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

  private <R> void answer(
      CompletableFuture<R> result, Function<Message, R> reader, Message response) {
    if (!result.isDone()) {
      unanswered.remove();
      result.complete(reader.apply(response));
    }
  }

  private void arrive(Exchange exchange) {
    arrived.add(exchange);
    if (arrived.size() > 1) {
      arrived.element().hurry();
    }
    startNext();
  }

  /** As on a real connection, a Produce may start once those before it have appended. */
  private void startNext() {
    int count = 0;
    long sizeBytes = 0;
    for (Exchange each : arrived) {
      if (!each.isStarted) {
        if (count == 0
            || (each.key == ApiKey.PRODUCE && service.produceWindow().hasRoom(count, sizeBytes))) {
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
  public CompletableFuture<Peers.Ending> whenEnded() {
    return ended;
  }

  @Override
  public void close() {
    end(Peers.Ending.OTHERWISE);
  }

  private void end(Peers.Ending ending) {
    homeward.execute(
        () -> {
          ended.complete(ending);
          List<CompletableFuture<?>> failed = List.copyOf(unanswered);
          unanswered.clear();
          failed.forEach(result -> result.completeExceptionally(new IOException("closed")));
        });
  }

  private final class Exchange implements Caller {
    private final ApiKey key;
    private final ByteBuf frame;
    private final Consumer<Message> recipient;
    private Runnable answerNow = () -> {};
    private boolean isStarted;
    private boolean hasAppended;
    private Message response;

    Exchange(ApiKey key, ByteBuf frame, Consumer<Message> recipient) {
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
                service = serving;
                Request request = serving.table().decode(frame);
                return request.route().handle(this, request.body());
              },
              outward)
          .whenComplete((response, failure) -> outward.execute(() -> finish(response, failure)));
    }

    private void finish(Message answer, Throwable failure) {
      if (failure != null) {
        throw new AssertionError("A handler failed", failure);
      }
      response = answer;
      respondInOrder();
    }

    void hurry() {
      answerNow.run();
    }

    /** The records are read only now, as they are by sendfile. */
    private void respond() {
      try {
        ByteBuf bytes = encode(Unpooled.buffer(), response, key);
        if (!isLost()) {
          homeward.execute(
              () ->
                  recipient.accept(key.readResponse(new WireReader(bytes), key.highestVersion())));
        }
      } catch (UncheckedIOException fileWasCut) {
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
    public Peer peer() {
      return PEER;
    }

    @Override
    public Login login() {
      throw new UnsupportedOperationException("Nobody logs in");
    }

    @Override
    public Rights rights() {
      return Rights.ALL;
    }

    @Override
    public int fetchAllowanceBytes() {
      return Integer.MAX_VALUE;
    }

    @Override
    public void waiveQuotas() {}

    @Override
    public Executor loop() {
      return outward;
    }

    @Override
    public void finishAppending() {
      hasAppended = true;
      if (arrived.size() > 1) {
        outward.execute(Connection.this::startNext);
      }
    }

    @Override
    public void onImpatience(Runnable answerNow) {
      this.answerNow = answerNow;
      if (arrived.size() > 1) {
        outward.execute(answerNow);
      }
    }

    @Override
    public void sendNoResponse() {
      throw new UnsupportedOperationException("Nothing is sent with acks=0");
    }

    @Override
    public void hangUp(String reason) {
      throw new AssertionError(reason);
    }
  }
}
