package dev.odradek.compat.broker;

import static dev.odradek.compat.TopicWire.FOR_EVER_MS;
import static dev.odradek.compat.TopicWire.position;
import static dev.odradek.protocol.ErrorCode.GROUP_MAX_SIZE_REACHED;
import static dev.odradek.protocol.ErrorCode.INVALID_RECORD;
import static dev.odradek.protocol.ErrorCode.NONE;
import static dev.odradek.protocol.ErrorCode.UNKNOWN_SERVER_ERROR;
import static org.assertj.core.api.Assertions.assertThat;

import dev.odradek.compat.Batch;
import dev.odradek.compat.MemberWire;
import dev.odradek.compat.TopicWire;
import dev.odradek.compat.Wire;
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
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.IntSupplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** What a client can and cannot make the broker hold on to. */
class ResourcesTest extends OwnBrokerTest {
  @Test
  void aFinishedWaitLeavesNoTimerBehind() throws IOException {
    TopicWire orders = newTopic(1);
    TopicWire reader = orders.over(connect());
    reader.wire().metadata();
    int timers = clock.pendingTimers();

    for (int offset = 0; offset < 20; offset++) {
      reader.wire().send(reader.fetchRequest(position(0, offset)).maxWaitMs(FOR_EVER_MS));
      eventually().until(() -> clock.pendingTimers() == timers + 1);
      orders.append("a");
      assertThat(Batch.values(reader.fetched().get(0).records())).hasSize(1);
      assertThat(clock.pendingTimers()).isEqualTo(timers);
    }

    reader.wire().send(reader.fetchRequest(position(0, 20)).maxWaitMs(FOR_EVER_MS)).finish();
    eventually().untilAsserted(() -> assertThat(clock.pendingTimers()).isEqualTo(timers - 1));
  }

  @Test
  void aWaitEndsOnTimeThoughTheWallClockStepsBack() {
    TopicWire orders = newTopic(1);
    int timers = clock.pendingTimers();
    orders.wire().send(orders.fetchRequest(position(0, 0)).maxWaitMs(500));
    eventually().until(() -> clock.pendingTimers() > timers);

    clock.stepWallClock(Duration.ofDays(-1));
    clock.advance(Duration.ofMillis(500));

    assertThat(orders.fetched().get(0).errorCode()).isEqualTo(NONE);
  }

  @Test
  void aClientThatDoesNotReadIsPausedAndThenCarriesOnWhereItWas() {
    TopicWire orders = newTopic(2).append("x".repeat(1_000_000));
    TopicWire hoarder = orders.over(connect());
    var requests = new ByteArrayOutputStream();
    for (int i = 0; i < 100; i++) {
      requests.writeBytes(
          hoarder.wire().frame(hoarder.fetchRequest(position(0, 0)).maxBytes(1), 12));
    }
    requests.writeBytes(hoarder.wire().frame(hoarder.produceRequest(Batch.of("last")), 9));

    hoarder.wire().sendBytes(requests.toByteArray());
    eventually().until(hoarder.wire()::hasResponse);

    for (int i = 0; i < 100; i++) {
      if (i < 50) {
        assertThat(orders.endOffset()).as("the write behind the unread responses").isEqualTo(1);
      }
      assertThat(hoarder.fetched().get(0).records().sizeBytes()).isGreaterThan(1_000_000);
    }
    assertThat(hoarder.produced().get(0).baseOffset()).isEqualTo(1);
  }

  @Test
  void aClientThatLeavesInTheMiddleOfAResponseFreesItsFiles() throws IOException {
    TopicWire orders = newTopic(1).append("x".repeat(1_000_000));
    Wire leaver = connect();
    IntStream.range(0, 50).forEach(i -> leaver.send(orders.fetchRequest(position(0, 0))));
    eventually().until(leaver::hasResponse);

    leaver.close();

    assertThat(orders.delete()).isEqualTo(NONE);
    eventually()
        .untilAsserted(() -> assertThat(disk.openFiles()).as("only the journal").isEqualTo(1));
  }

  @Test
  void aFetchIsCappedByTheBrokersLimit() {
    settings.put("fetch.max.bytes", "2500");
    String value = "x".repeat(1000);

    assertThat(
            Batch.values(
                newTopic(1).append(value, value, value).fetch(position(0, 0)).get(0).records()))
        .hasSize(2);
  }

  @Test
  void theBrokersLimitStarvesNoPartitionOfAClientThatAsksInAFixedOrder() {
    settings.put("fetch.max.bytes", "2500");
    String value = "x".repeat(2000);
    TopicWire orders = newTopic(2);
    orders.produce(Batch.of(value), Batch.of(value));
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
  void aSessionIsDeclinedUntilAnotherHasBeenAbandoned() {
    settings.put("max.incremental.fetch.session.cache.slots", "1");
    TopicWire orders = newTopic(1);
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
    Wire silent = connect();
    Wire busy = connect();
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
    settings.putAll(
        Map.of(
            "queued.max.request.bytes",
            "150000",
            "connections.max.idle.ms",
            "-1",
            "num.network.threads",
            "1"));
    TopicWire orders = newTopic(1);
    ProduceRequest large = orders.produceRequest(Batch.of("x".repeat(100_000)));
    Wire staller = connect();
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
    settings.putAll(
        Map.of(
            "queued.max.request.bytes",
            "150000",
            "connections.max.idle.ms",
            "-1",
            "num.network.threads",
            "1"));
    TopicWire orders = newTopic(1);
    IntStream.range(0, 30).forEach(i -> orders.append("x".repeat(1_000_000)));
    Wire hoarder = connect().send(orders.fetchRequest(position(0, 0)));
    eventually().until(hoarder::hasResponse);
    hoarder.send(orders.produceRequest(Batch.of("x".repeat(100_000))));
    orders.append("by the time that", "these are answered", "it has been read");

    orders.wire().send(orders.produceRequest(Batch.of("y".repeat(100_000))));
    eventually()
        .until(
            () -> {
              clock.advance(Duration.ofSeconds(10));
              return orders.wire().hasResponse();
            });

    assertThat(orders.produced().get(0).baseOffset()).isEqualTo(33);
  }

  @Test
  void batchesThatLieOnlyAtTheirEndAreNotAllInflatedOnTheLoop() {
    settings.put("num.network.threads", "1");
    TopicWire orders = newTopic(3);
    var loopsThatAppended = new CopyOnWriteArrayList<String>();
    disk.onWrite(() -> loopsThatAppended.add(Thread.currentThread().getName()));
    Batch liar =
        Batch.of(Compression.GZIP, "x".repeat(900_000), "")
            .with(
                bytes ->
                    bytes.setInt(Batch.RECORD_COUNT_AT, 1).setInt(Batch.LAST_OFFSET_DELTA_AT, 0));

    orders.wire().send(orders.produceRequest(liar, liar, Batch.of("honest")));

    assertThat(orders.produced())
        .extracting(each -> each.errorCode())
        .containsExactly(INVALID_RECORD, INVALID_RECORD, NONE);
    assertThat(loopsThatAppended).singleElement().asString().contains("worker");
  }

  @Test
  void membersWithHugeMetadataShareAnAllowanceAndOrdinaryOnesStillJoin() {
    MemberWire first = newMember().named("first");
    JoinGroupRequest huge = first.joinRequest();
    huge.protocols().get(0).metadata(new byte[33 << 20]);

    first.wire.send(huge);
    assertThat(first.joined().errorCode()).isEqualTo(NONE);
    assertThat(connect().send(huge.groupId("other")).receive(JoinGroupResponse.class).errorCode())
        .isEqualTo(GROUP_MAX_SIZE_REACHED);
    assertThat(new MemberWire(connect(), "ordinary").settleAlone().heartbeat()).isEqualTo(NONE);
    assertThat(first.sync(first).errorCode())
        .as("a generation that is too large to store")
        .isEqualTo(UNKNOWN_SERVER_ERROR);
  }

  @Test
  void damagedRequestsHarmNoOtherClient() throws IOException {
    TopicWire orders = newTopic(1).append("a");
    TopicWire target = TopicWire.create(connect(), "target", 1);
    MemberWire member = newMember();
    List<Message> requests =
        List.of(
            target.produceRequest(Batch.of(Compression.LZ4, "a", "b")),
            target.produceRequest(Batch.of("a")),
            target.fetchRequest(position(0, 0)),
            target.metadataRequest(),
            member.joinRequest(),
            member.syncRequest(member),
            member.commitRequest(target, new OffsetCommitRequest.OffsetCommitRequestPartition()),
            target.offsetsRequest(new ListOffsetsRequest.ListOffsetsPartition()),
            TopicWire.creation("made", 1, "segment.ms=5").validateOnly(true));
    var random = new Random(2024);

    for (int round = 0; round < 1500; round++) {
      Message request = requests.get(round % requests.size());
      var wire = Wire.to(address());
      byte[] frame = wire.frame(request, Wire.keyOf(request).highestVersion());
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
