package dev.odradek.integration.broker;

import static dev.odradek.compat.WireTopic.FOREVER_MS;
import static dev.odradek.compat.WireTopic.position;
import static dev.odradek.protocol.ErrorCode.GROUP_MAX_SIZE_REACHED;
import static dev.odradek.protocol.ErrorCode.INVALID_RECORD;
import static dev.odradek.protocol.ErrorCode.NONE;
import static dev.odradek.protocol.ErrorCode.UNKNOWN_SERVER_ERROR;
import static org.assertj.core.api.Assertions.assertThat;

import dev.odradek.compat.TestBatch;
import dev.odradek.compat.WireClassicMember;
import dev.odradek.compat.WireClient;
import dev.odradek.compat.WireTopic;
import dev.odradek.protocol.compression.Compression;
import dev.odradek.protocol.message.FetchResponse;
import dev.odradek.protocol.message.JoinGroupRequest;
import dev.odradek.protocol.message.JoinGroupResponse;
import dev.odradek.protocol.message.ListGroupsRequest;
import dev.odradek.protocol.message.ListGroupsResponse;
import dev.odradek.protocol.message.ListOffsetsRequest;
import dev.odradek.protocol.message.OffsetCommitRequest;
import dev.odradek.protocol.message.ProduceRequest;
import dev.odradek.protocol.wire.Message;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Semaphore;
import java.util.function.IntSupplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Tests the limits on the memory, files and timers that a client can make the broker hold. */
class ResourceLimitsTest extends OwnBrokerTestBase {
  @Test
  void aFinishedWaitLeavesNoTimerBehind() throws IOException {
    WireTopic orders = newTopic(1);
    WireTopic reader = orders.over(connect());
    reader.wire().metadata();
    int timers = clock.pendingTimers();

    for (int offset = 0; offset < 20; offset++) {
      reader.wire().send(reader.fetchRequest(position(0, offset)).maxWaitMs(FOREVER_MS));
      eventually().until(() -> clock.pendingTimers() == timers + 1);
      orders.append("a");
      assertThat(TestBatch.values(reader.fetched().get(0).records())).hasSize(1);
      assertThat(clock.pendingTimers()).isEqualTo(timers);
    }

    reader.wire().send(reader.fetchRequest(position(0, 20)).maxWaitMs(FOREVER_MS)).finish();
    eventually().untilAsserted(() -> assertThat(clock.pendingTimers()).isEqualTo(timers - 1));
  }

  @Test
  void aWaitEndsOnTimeThoughTheWallClockStepsBack() {
    WireTopic orders = newTopic(1);
    int timers = clock.pendingTimers();
    orders.wire().send(orders.fetchRequest(position(0, 0)).maxWaitMs(500));
    eventually().until(() -> clock.pendingTimers() > timers);

    clock.stepWallClock(Duration.ofDays(-1));
    clock.advance(Duration.ofMillis(500));

    assertThat(orders.fetched().get(0).errorCode()).isEqualTo(NONE);
  }

  @Test
  void aClientThatDoesNotReadIsPausedAndThenCarriesOnWhereItWas() {
    WireTopic orders = newTopic(2).append("x".repeat(1_000_000));
    WireTopic slowReader = orders.over(connect());
    var requests = new ByteArrayOutputStream();
    for (int i = 0; i < 100; i++) {
      requests.writeBytes(
          slowReader.wire().frame(slowReader.fetchRequest(position(0, 0)).maxBytes(1), 12));
    }
    requests.writeBytes(
        slowReader.wire().frame(slowReader.produceRequest(TestBatch.of("last")), 9));

    slowReader.wire().sendBytes(requests.toByteArray());
    eventually().until(slowReader.wire()::hasResponse);

    for (int i = 0; i < 100; i++) {
      if (i < 50) {
        assertThat(orders.endOffset()).as("the write behind the unread responses").isEqualTo(1);
      }
      assertThat(slowReader.fetched().get(0).records().sizeBytes()).isGreaterThan(1_000_000);
    }
    assertThat(slowReader.produced().get(0).baseOffset()).isEqualTo(1);
  }

  @Test
  void aClientThatLeavesInTheMiddleOfAResponseFreesItsFiles() throws IOException {
    WireTopic orders = newTopic(1).append("x".repeat(1_000_000));
    WireClient leaver = connect();
    IntStream.range(0, 50).forEach(i -> leaver.send(orders.fetchRequest(position(0, 0))));
    eventually().until(leaver::hasResponse);

    leaver.close();

    assertThat(orders.delete()).isEqualTo(NONE);
    eventually()
        .untilAsserted(() -> assertThat(disk.openFiles()).as("only the journal").isEqualTo(1));
  }

  @Test
  void aFetchIsCappedByTheBrokersLimit() {
    config.put("fetch.max.bytes", "2500");
    String value = "x".repeat(1000);

    assertThat(
            TestBatch.values(
                newTopic(1).append(value, value, value).fetch(position(0, 0)).get(0).records()))
        .hasSize(2);
  }

  @Test
  void theBrokersLimitStarvesNoPartitionOfAClientThatAsksInAFixedOrder() {
    config.put("fetch.max.bytes", "2500");
    String value = "x".repeat(2000);
    WireTopic orders = newTopic(2);
    orders.produce(TestBatch.of(value), TestBatch.of(value));
    int fetches = 64; // Each picks a partition at random, so all pick the same once in 2^63 runs.

    List<Integer> served = new ArrayList<>();
    for (int i = 0; i < fetches; i++) {
      orders.wire().send(orders.fetchRequest(position(0, 0), position(1, 0)), 2);
      orders.fetched().stream()
          .filter(each -> each.records().sizeBytes() > value.length())
          .forEach(each -> served.add(each.partitionIndex()));
    }

    assertThat(served).hasSize(fetches).contains(0, 1);
  }

  @Test
  void aFetchSessionIsDeclinedUntilAnotherCanBeEvicted() {
    config.put("max.incremental.fetch.session.cache.slots", "1");
    WireTopic orders = newTopic(1);
    IntSupplier open =
        () ->
            orders
                .wire()
                .send(orders.fetchRequest(position(0, 0)).sessionEpoch(0))
                .receive(FetchResponse.class)
                .sessionId();

    assertThat(open.getAsInt()).isNotZero();
    assertThat(open.getAsInt()).isZero();
    clock.advance(Duration.ofMinutes(2));
    assertThat(open.getAsInt()).isNotZero();
  }

  @Test
  void aSilentConnectionIsClosed() {
    WireClient silent = connect();
    WireClient busy = connect();
    silent.metadata();
    busy.metadata();

    clock.advance(Duration.ofMinutes(9));
    busy.metadata();
    clock.advance(Duration.ofMinutes(1));

    assertThat(silent.isClosedByBroker()).isTrue();
    assertThat(busy.metadata().brokers()).hasSize(1);
  }

  @Test
  void aStalledUploadGivesUpItsMemoryToOthers() {
    config.putAll(
        Map.of(
            "queued.max.request.bytes",
            "150000",
            "connections.max.idle.ms",
            "-1",
            "num.network.threads",
            "1"));
    WireTopic orders = newTopic(1);
    ProduceRequest large = orders.produceRequest(TestBatch.of("x".repeat(100_000)));
    WireClient staller = connect();
    staller.metadata();
    staller.sendBytes(Arrays.copyOf(staller.frame(large, 9), 90_000));
    orders.append("small requests need no reservation", "and by now the stalled one has its own");

    orders.wire().send(large);
    eventually()
        .until(
            () -> {
              clock.advance(Duration.ofSeconds(10));
              return orders.wire().hasResponse();
            });

    assertThat(orders.produced().get(0).baseOffset()).isEqualTo(2);
    assertThat(staller.isClosedByBroker()).isTrue();
  }

  @Test
  void aWriteBehindAResponseThatIsNotReadGivesUpItsMemoryToOthers() {
    config.putAll(
        Map.of(
            "queued.max.request.bytes",
            "150000",
            "connections.max.idle.ms",
            "-1",
            "num.network.threads",
            "1"));
    WireTopic orders = newTopic(1);
    IntStream.range(0, 30).forEach(i -> orders.append("x".repeat(1_000_000)));
    WireClient slowReader = connect().send(orders.fetchRequest(position(0, 0)));
    eventually().until(slowReader::hasResponse);
    slowReader.send(orders.produceRequest(TestBatch.of("x".repeat(100_000))));
    orders.append("by the time that", "these are answered", "it has been read");

    orders.wire().send(orders.produceRequest(TestBatch.of("y".repeat(100_000))));
    eventually()
        .until(
            () -> {
              clock.advance(Duration.ofSeconds(10));
              return orders.wire().hasResponse();
            });

    assertThat(orders.produced().get(0).baseOffset()).isEqualTo(33);
  }

  @Test
  void batchesThatAreInvalidOnlyAtTheirEndAreNotAllDecompressedOnTheEventLoop() {
    config.put("num.network.threads", "1");
    WireTopic orders = newTopic(3);
    var loopsThatAppended = new CopyOnWriteArrayList<String>();
    disk.onWrite(() -> loopsThatAppended.add(Thread.currentThread().getName()));
    TestBatch invalid =
        TestBatch.of(Compression.GZIP, "x".repeat(900_000), "")
            .modify(
                bytes ->
                    bytes
                        .setInt(TestBatch.RECORD_COUNT_AT, 1)
                        .setInt(TestBatch.LAST_OFFSET_DELTA_AT, 0));

    orders.wire().send(orders.produceRequest(invalid, invalid, TestBatch.of("honest")));

    assertThat(orders.produced())
        .extracting(each -> each.errorCode())
        .containsExactly(INVALID_RECORD, INVALID_RECORD, NONE);
    assertThat(loopsThatAppended).singleElement().asString().contains("worker");
  }

  /**
   * Otherwise connections would queue for the busy loop without limit, each holding a descriptor.
   */
  @Test
  void aConnectionPastALimitIsClosedWhileAnEventLoopIsBusy() throws InterruptedException {
    config.putAll(
        Map.of(
            "listeners",
            "PLAINTEXT://127.0.0.1:0",
            "num.network.threads",
            "2",
            "max.connections",
            "1"));
    // The listening socket has the first event loop, so the first connection gets the second.
    WireTopic orders = newTopic(1).append("a");
    var isBusy = new Semaphore(0);
    var mayGoOn = new CompletableFuture<Void>();
    disk.onWrite(
        () -> {
          isBusy.release();
          mayGoOn.join();
        });
    orders.wire().send(orders.produceRequest(TestBatch.of("b")));
    isBusy.acquire();

    try {
      assertThat(List.of(connect(), connect())).allMatch(WireClient::isClosedByBroker);
    } finally {
      mayGoOn.complete(null);
    }
    assertThat(orders.produced().get(0).errorCode()).isEqualTo(NONE);
  }

  @Test
  void membersWithHugeMetadataShareAnAllowanceAndOrdinaryOnesStillJoin() {
    WireClassicMember first = newMember().withInstanceId("first");
    JoinGroupRequest huge = first.joinRequest();
    huge.protocols().get(0).metadata(new byte[33 << 20]);

    first.wire.send(huge);
    assertThat(first.receiveJoinResponse().errorCode()).isEqualTo(NONE);
    assertThat(connect().send(huge.groupId("other")).receive(JoinGroupResponse.class).errorCode())
        .isEqualTo(GROUP_MAX_SIZE_REACHED);
    assertThat(new WireClassicMember(connect(), "ordinary").formStableGroup().heartbeat())
        .isEqualTo(NONE);
    assertThat(first.sync(first).errorCode())
        .as("a generation that is too large to store")
        .isEqualTo(UNKNOWN_SERVER_ERROR);
  }

  @Test
  void damagedRequestsHarmNoOtherClient() throws IOException {
    WireTopic orders = newTopic(1).append("a");
    WireTopic target = WireTopic.create(connect(), "target", 1);
    WireClassicMember member = newMember();
    List<Message> requests =
        List.of(
            target.produceRequest(TestBatch.of(Compression.LZ4, "a", "b")),
            target.produceRequest(TestBatch.of("a")),
            target.fetchRequest(position(0, 0)),
            target.metadataRequest(),
            member.joinRequest(),
            member.syncRequest(member),
            member.commitRequest(target, new OffsetCommitRequest.OffsetCommitRequestPartition()),
            target.offsetsRequest(new ListOffsetsRequest.ListOffsetsPartition()),
            WireTopic.createRequest("made", 1, "segment.ms=5").validateOnly(true));
    var random = new Random(2024);

    for (int round = 0; round < 1500; round++) {
      Message request = requests.get(round % requests.size());
      var wire = WireClient.to(address());
      byte[] frame = wire.frame(request, WireClient.keyOf(request).highestVersion());
      frame[6 + random.nextInt(frame.length - 6)] = (byte) random.nextInt();
      wire.sendBytes(frame).finish();
    }

    assertThat(orders.append("b").values()).containsExactly("a", "b");
    assertThat(
            orders
                .wire()
                .send(new ListGroupsRequest())
                .receive(ListGroupsResponse.class)
                .errorCode())
        .isEqualTo(NONE);
  }
}
