package dev.odradek.server.network;

import dev.odradek.protocol.message.FetchRequest;
import dev.odradek.server.request.ProduceWindow;
import dev.odradek.server.request.Request;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/**
 * Orders the requests and responses of one connection: it decides when a request may start, and
 * when a response may be written. It does no I/O, and only the connection's event loop calls it.
 *
 * <p>Clients send requests without waiting for responses, and rely on two guarantees: requests take
 * effect in the order in which they were sent, and responses arrive in that order. Kafka gives both
 * by muting a connection until its one request has a response. These rules give the same guarantees
 * with less waiting:
 *
 * <ol>
 *   <li>Only the oldest request in flight may have its response written. A later one that completes
 *       first waits its turn.
 *   <li>A request starts when all requests before it have had their responses written.
 *   <li>The exception is a Produce that follows a Produce. It starts as soon as the earlier one has
 *       appended, which fixes their order in the log, and as long as the {@link ProduceWindow} has
 *       room. Otherwise every request with {@code acks=all} would wait for the replication of the
 *       one before it.
 *   <li>One request is decoded ahead of its turn, and no more. That bounds the memory of a
 *       connection, and shows whether a delayed Fetch is in the way of something urgent. If it is,
 *       the Fetch is asked to complete early, so that the client need not sit out {@code
 *       fetch.max.wait.ms} for a Metadata response, say.
 *   <li>Nothing is decoded behind a SASL request, because its outcome decides how the next frame is
 *       parsed, and which principal sent it.
 * </ol>
 *
 * @param <R> the connection's representation of a request
 */
final class RequestSequencer<R extends RequestSequencer.Entry> {
  /** A decoded request, as far as its ordering is concerned. */
  interface Entry {
    Request request();

    int sizeBytes();

    /** Returns true if this started Produce has appended all that it will, and has not failed. */
    boolean hasAppended();

    /** Returns true if this started request's handler has completed, with or without success. */
    boolean isResponseReady();

    /** Asks a delayed Fetch to respond with what it has. Other handlers ignore this. */
    void completeEarly();

    /**
     * Releases what the request holds, whether or not it has started: its connection has closed.
     */
    void abandon();
  }

  /** The connection, which carries out what the sequencer decides. */
  interface Transport<R> {
    /**
     * Writes more of the last response, if it is incomplete. Returns true if the connection is open
     * and that response is completely written.
     */
    boolean finishWriting() throws IOException;

    /** Returns the next request, or null if none has arrived or none may be read at present. */
    @Nullable R decodeNext();

    /** Returns false while the client is throttled, or is not reading its responses. */
    boolean canStartRequest();

    /** Calls the request's handler. */
    void start(R request);

    /** Writes the response of a request whose handler has completed. */
    void writeResponse(R request) throws IOException;
  }

  private final Transport<R> transport;
  private final ProduceWindow produceWindow;

  /** The requests that have started and whose responses are not yet written, oldest first. */
  private final Deque<R> inFlight = new ArrayDeque<>(2);

  private long inFlightBytes;
  private @Nullable R waiting;

  RequestSequencer(Transport<R> transport, ProduceWindow produceWindow) {
    this.transport = transport;
    this.produceWindow = produceWindow;
  }

  /**
   * Writes responses and starts requests until neither is possible. Call it after every event that
   * may allow one of them.
   */
  void advance() throws IOException {
    while (transport.finishWriting() && (writeOldestResponse() || startNext())) {}
  }

  private boolean writeOldestResponse() throws IOException {
    if (!isOldestResponseReady()) {
      return false;
    }
    R oldest = inFlight.remove();
    inFlightBytes -= oldest.sizeBytes();
    transport.writeResponse(oldest);
    return true;
  }

  private boolean isOldestResponseReady() {
    return !inFlight.isEmpty() && inFlight.element().isResponseReady();
  }

  /** Returns true if a request has started, or if an early completion has made a response ready. */
  private boolean startNext() {
    if (canDecode()) {
      waiting = transport.decodeNext();
    }
    R next = waiting;
    if (next == null) {
      return false;
    }
    if (!mayStart(next)) {
      if (!isLongPollFetch(next.request())) {
        inFlight.forEach(Entry::completeEarly);
      }
      return isOldestResponseReady();
    }
    waiting = null;
    inFlight.add(next);
    inFlightBytes += next.sizeBytes();
    transport.start(next);
    return true;
  }

  private boolean mayStart(R next) {
    if (!transport.canStartRequest()) {
      return false;
    }
    R previous = inFlight.peekLast();
    return previous == null
        || (next.request().isProduce()
            && previous.request().isProduce()
            && previous.hasAppended()
            && produceWindow.hasRoom(inFlight.size(), inFlightBytes));
  }

  /**
   * Returns true for a Fetch that is itself willing to wait, and so has no reason to cut short the
   * Fetch before it. A consumer that closes its fetch session is shutting down, and is not willing
   * to wait, whatever its {@code maxWaitMs} says.
   */
  private static boolean isLongPollFetch(Request request) {
    return request.body() instanceof FetchRequest fetch
        && fetch.maxWaitMs() > 0
        && !(fetch.sessionId() != 0 && fetch.sessionEpoch() < 0);
  }

  /** Returns true if there is room for another decoded request. If not, reading has to pause. */
  boolean canDecode() {
    return waiting == null && (inFlight.isEmpty() || !inFlight.getLast().request().isSasl());
  }

  /** Returns the request that has been decoded and has not started, if there is one. */
  @Nullable R waiting() {
    return waiting;
  }

  /** Abandons every request, because the connection has closed. */
  void close() {
    inFlight.forEach(Entry::abandon);
    inFlight.clear();
    if (waiting != null) {
      waiting.abandon();
      waiting = null;
    }
  }
}
