package dev.odradek.server.network;

import static org.assertj.core.api.Assertions.assertThat;

import dev.odradek.protocol.message.ApiKey;
import dev.odradek.protocol.message.FetchRequest;
import dev.odradek.protocol.message.MetadataRequest;
import dev.odradek.protocol.message.ProduceRequest;
import dev.odradek.protocol.message.SaslAuthenticateRequest;
import dev.odradek.protocol.message.SaslHandshakeRequest;
import dev.odradek.protocol.wire.Message;
import dev.odradek.server.request.ProduceWindow;
import dev.odradek.server.request.Request;
import dev.odradek.server.request.Route;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Each scenario has the requests that a client has sent, numbered from 1, then the events that
 * follow, and then all that the sequencer has done, in order.
 */
class RequestSequencerTest {
  private static final int REQUEST_BYTES = 100;

  private final FakeConnection connection = new FakeConnection();
  private final List<FakeRequest> requests = new ArrayList<>();
  private final List<String> actions = new ArrayList<>();
  private RequestSequencer<FakeRequest> sequencer =
      new RequestSequencer<>(connection, new ProduceWindow(3 * REQUEST_BYTES));

  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          A request waits for the response before it | metadata metadata        | ''                        | start1
          It starts once that is written             | metadata metadata        | done1 done2               | start1 write1 start2 write2
          A Produce waits for the append before it   | produce produce          | ''                        | start1
          It does not wait for the replication       | produce produce          | appended1                 | start1 start2
          Only the latest append counts              | produce produce produce  | appended1                 | start1 start2
          A later response waits its turn            | produce produce          | appended1 done2           | start1 start2
          Responses are written in request order     | produce produce          | appended1 done2 done1     | start1 start2 write1 write2
          No other request overlaps a Produce        | produce metadata         | appended1                 | start1
          It waits for all of them                   | produce produce fetch    | appended1 appended2 done1 | start1 start2 write1
          A Produce overlaps no other request        | metadata produce         | appended1                 | start1
          A Produce does not overtake a request      | produce metadata produce | appended1 done1           | start1 write1 start2
          """)
  void requestsStartAndAreAnsweredInOrder(
      String scenario, String sent, String events, String expected) throws IOException {
    run(sent, events);
    assertThat(String.join(" ", actions)).isEqualTo(expected);
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          Nothing is behind it           | fetch                | start1
          Another long poll              | fetch fetch          | start1
          A long poll in a session       | fetch sessionFetch   | start1
          Another API                    | fetch metadata       | start1 early1 write1 start2
          A Produce                      | fetch produce        | start1 early1 write1 start2
          A Fetch that does not wait     | fetch immediateFetch | start1 early1 write1 start2
          A Fetch that closes a session  | fetch closingFetch   | start1 early1 write1 start2
          Only one request is seen ahead | fetch fetch metadata | start1
          """)
  void aDelayedFetchCompletesEarlyForAnUrgentRequestBehindIt(
      String scenario, String sent, String expected) throws IOException {
    run(sent, "");
    assertThat(String.join(" ", actions)).isEqualTo(expected);
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          A blocked connection still writes       | metadata metadata           | block done1                            | start1 write1
          It starts the next once unblocked       | metadata metadata           | block done1 unblock                    | start1 write1 start2
          Blocking stops overlapping Produces     | produce produce             | block appended1                        | start1
          An incomplete response holds up a start | metadata metadata           | slowWrites done1                       | start1 write1
          It holds up the next response too       | produce produce             | appended1 slowWrites done2 done1       | start1 start2 write1
          Both follow once it is written          | produce produce fetch       | appended1 slowWrites done2 done1 drain | start1 start2 write1 write2 start3
          A close abandons what was decoded       | produce produce fetch fetch | appended1 close                        | start1 start2 abandon1 abandon2 abandon3
          A second close abandons nothing again   | metadata metadata           | close close                            | start1 abandon1 abandon2
          """)
  void theConnectionsStateHoldsRequestsBack(
      String scenario, String sent, String events, String expected) throws IOException {
    run(sent, events);
    assertThat(String.join(" ", actions)).isEqualTo(expected);
  }

  @ParameterizedTest(name = "{0}, then {1}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          metadata                    | ''    | 1 | true
          metadata metadata metadata  | ''    | 2 | false
          metadata metadata metadata  | done1 | 3 | false
          handshake metadata          | ''    | 1 | false
          authenticate metadata       | ''    | 1 | false
          authenticate metadata       | done1 | 2 | true
          metadata handshake metadata | done1 | 2 | false
          """)
  void oneRequestIsDecodedAheadExceptBehindSasl(
      String sent, String events, int decoded, boolean canDecode) throws IOException {
    run(sent, events);
    assertThat(requests.size() - connection.undecoded.size()).isEqualTo(decoded);
    assertThat(sequencer.canDecode()).isEqualTo(canDecode);
  }

  @ParameterizedTest(name = "{1} requests in {0} bytes")
  @CsvSource({"1, 1", "100, 1", "101, 2", "300, 3", "1000000, 64"})
  void theProduceWindowLimitsTheRequestsInFlight(int windowBytes, int inFlight) throws IOException {
    sequencer = new RequestSequencer<>(connection, new ProduceWindow(windowBytes));
    send("produce ".repeat(70));
    requests.forEach(request -> request.hasAppended = true);

    sequencer.advance();
    assertThat(actions).hasSize(inFlight).endsWith("start" + inFlight);

    actions.clear();
    apply("done1");
    assertThat(actions).containsExactly("write1", "start" + (inFlight + 1));
  }

  @Test
  void requestsThatCompleteAtOnceAreAllServedInOnePass() throws IOException {
    send("metadata produce fetch");
    requests.forEach(request -> request.isDone = true);

    sequencer.advance();

    assertThat(actions).containsExactly("start1", "write1", "start2", "write2", "start3", "write3");
    assertThat(sequencer.waiting()).isNull();
  }

  private void run(String sent, String events) throws IOException {
    send(sent);
    sequencer.advance();
    for (String event : events.split(" ", -1)) {
      if (!event.isEmpty()) {
        apply(event);
      }
    }
  }

  private void send(String kinds) {
    for (String kind : kinds.strip().split(" ", -1)) {
      var request = new FakeRequest(requests.size() + 1, requestOf(kind));
      requests.add(request);
      connection.undecoded.add(request);
    }
  }

  private static Request requestOf(String kind) {
    FetchRequest longPoll = new FetchRequest().maxWaitMs(500).sessionEpoch(-1);
    return switch (kind) {
      case "metadata" -> requestOf(ApiKey.METADATA, new MetadataRequest());
      case "produce" -> requestOf(ApiKey.PRODUCE, new ProduceRequest());
      case "fetch" -> requestOf(ApiKey.FETCH, longPoll);
      case "sessionFetch" -> requestOf(ApiKey.FETCH, longPoll.sessionId(7).sessionEpoch(1));
      case "closingFetch" -> requestOf(ApiKey.FETCH, longPoll.sessionId(7));
      case "immediateFetch" -> requestOf(ApiKey.FETCH, longPoll.maxWaitMs(0));
      case "handshake" -> requestOf(ApiKey.SASL_HANDSHAKE, new SaslHandshakeRequest());
      case "authenticate" -> requestOf(ApiKey.SASL_AUTHENTICATE, new SaslAuthenticateRequest());
      default -> throw new IllegalArgumentException(kind);
    };
  }

  private static Request requestOf(ApiKey key, Message body) {
    var route = new Route<>(key, (context, request) -> new CompletableFuture<>());
    return new Request(route, key.highestVersion(), 0, "client", body);
  }

  private void apply(String event) throws IOException {
    switch (event.replaceAll("\\d", "")) {
      case "appended" -> requestIn(event).hasAppended = true;
      case "done" -> {
        requestIn(event).hasAppended = true;
        requestIn(event).isDone = true;
      }
      case "block" -> connection.isBlocked = true;
      case "unblock" -> connection.isBlocked = false;
      case "slowWrites" -> connection.hasSlowWrites = true;
      case "drain" -> {
        connection.hasSlowWrites = false;
        connection.isWriting = false;
      }
      case "close" -> {
        connection.isClosed = true;
        sequencer.close();
      }
      default -> throw new IllegalArgumentException(event);
    }
    sequencer.advance();
  }

  private FakeRequest requestIn(String event) {
    return requests.get(Integer.parseInt(event.replaceAll("\\D", "")) - 1);
  }

  private final class FakeRequest implements RequestSequencer.Entry {
    private final int number;
    private final Request request;
    private boolean hasAppended;
    private boolean isDone;

    FakeRequest(int number, Request request) {
      this.number = number;
      this.request = request;
    }

    @Override
    public Request request() {
      return request;
    }

    @Override
    public int sizeBytes() {
      return REQUEST_BYTES;
    }

    @Override
    public boolean hasAppended() {
      return hasAppended;
    }

    @Override
    public boolean isResponseReady() {
      return isDone;
    }

    @Override
    public void completeEarly() {
      if (request.key() == ApiKey.FETCH) {
        actions.add("early" + number);
        isDone = true;
      }
    }

    @Override
    public void abandon() {
      actions.add("abandon" + number);
    }
  }

  private final class FakeConnection implements RequestSequencer.Transport<FakeRequest> {
    private final Queue<FakeRequest> undecoded = new ArrayDeque<>();
    private boolean isBlocked;
    private boolean hasSlowWrites;
    private boolean isWriting;
    private boolean isClosed;

    @Override
    public boolean finishWriting() {
      return !isClosed && !isWriting;
    }

    @Override
    public @Nullable FakeRequest decodeNext() {
      return undecoded.poll();
    }

    @Override
    public boolean canStartRequest() {
      return !isBlocked;
    }

    @Override
    public void start(FakeRequest request) {
      actions.add("start" + request.number);
    }

    @Override
    public void writeResponse(FakeRequest request) {
      actions.add("write" + request.number);
      isWriting = hasSlowWrites;
    }
  }
}
