package dev.odradek.compat.wire;

import static dev.odradek.compat.WireTopic.FOREVER_MS;
import static dev.odradek.compat.WireTopic.position;
import static dev.odradek.protocol.ErrorCode.NONE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.odradek.compat.DiffersFromKafka;
import dev.odradek.compat.SharedBrokerTestBase;
import dev.odradek.compat.TestBatch;
import dev.odradek.compat.WireClassicMember;
import dev.odradek.compat.WireClient;
import dev.odradek.compat.WireTopic;
import dev.odradek.protocol.compression.Compression;
import dev.odradek.protocol.message.ApiKey;
import dev.odradek.protocol.message.ApiVersionsRequest;
import dev.odradek.protocol.message.ApiVersionsResponse;
import dev.odradek.protocol.message.FetchResponse;
import dev.odradek.protocol.message.MetadataRequest;
import dev.odradek.protocol.message.MetadataResponse;
import dev.odradek.protocol.message.MetadataResponse.MetadataResponseTopic;
import dev.odradek.protocol.message.ProduceResponse;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ConnectionTest extends SharedBrokerTestBase {
  @Test
  void responsesLeaveInRequestOrderBehindAWaitingFetch() {
    WireTopic orders = newTopic(1);
    WireClient wire = orders.wire();

    wire.send(orders.fetchRequest(position(0, 0)).maxWaitMs(300))
        .send(orders.produceRequest(TestBatch.of("a")))
        .send(orders.metadataRequest());

    assertThat(orders.fetched().get(0).records().sizeBytes()).isZero();
    assertThat(orders.produced().get(0).baseOffset()).isZero();
    assertThat(wire.receive(MetadataResponse.class).topics()).hasSize(1);
  }

  @Test
  void responsesLeaveInRequestOrderBehindAWaitingJoin() {
    WireClassicMember first = newMember().formStableGroup();
    WireClassicMember second = newMember().startJoin();
    second.wire.send(new MetadataRequest());
    first.awaitRebalance();
    assertThat(second.wire.hasResponse()).isFalse();

    first.startJoin();

    assertThat(second.receiveJoinResponse().errorCode()).isEqualTo(NONE);
    assertThat(second.wire.receive(MetadataResponse.class).brokers()).isNotEmpty();
  }

  @Test
  void pipelinedWritesTakeEffectInOrderHoweverLongEachTakesToCheck() {
    WireTopic orders = newTopic(1);
    String slowToInflate = "x".repeat(3 << 20);

    for (int i = 0; i < 200; i++) {
      orders
          .wire()
          .send(
              orders.produceRequest(
                  i % 50 == 0
                      ? TestBatch.of(Compression.GZIP, slowToInflate)
                      : TestBatch.of("quick")));
    }
    orders.wire().send(orders.fetchRequest(position(0, 199)));

    for (int i = 0; i < 200; i++) {
      assertThat(orders.produced().get(0).baseOffset()).isEqualTo(i);
    }
    assertThat(TestBatch.values(orders.fetched().get(0).records())).containsExactly("quick");
  }

  @Test
  @DiffersFromKafka
  void aWaitingFetchGivesWayToAnotherKindOfRequest() {
    WireTopic orders = newTopic(1);

    orders
        .wire()
        .send(orders.fetchRequest(position(0, 0)).maxWaitMs(FOREVER_MS))
        .send(orders.metadataRequest());

    assertThat(orders.fetched().get(0).errorCode()).isEqualTo(NONE);
    assertThat(orders.wire().receive(MetadataResponse.class).topics()).hasSize(1);
  }

  @Test
  void requestsAreUnderstoodHoweverTheirBytesAreSplit() {
    WireTopic orders = newTopic(1);
    var random = new Random(7);
    var stream = new ByteArrayOutputStream();
    List<String> values =
        IntStream.of(1, 65_400, 65_536, 3, 300_000, 2, 70_000).mapToObj("v"::repeat).toList();
    values.forEach(
        value ->
            stream.writeBytes(orders.wire().frame(orders.produceRequest(TestBatch.of(value)), 9)));

    byte[] bytes = stream.toByteArray();
    for (int at = 0, count; at < bytes.length; at += count) {
      count = Math.min(bytes.length - at, at < 300 ? 1 : 1 + random.nextInt(9000));
      orders.wire().sendBytes(Arrays.copyOfRange(bytes, at, at + count));
    }

    values.forEach(value -> assertThat(orders.produced().get(0).errorCode()).isEqualTo(NONE));
    assertThat(orders.values()).isEqualTo(values);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "ffffffff", // A negative size.
        "06400001", // One byte above the limit.
        "00000000", // No header.
        "000000030003ff", // Half a header.
        "0000000a7fff000000000001ffff", // An unknown API.
        "0000000a0003007f00000001ffff", // An unknown version.
        "0000000e0003000100000001ffff7fffffff", // Two billion topics.
        "000000110003000100000001ffff000000017fff61", // A name longer than its frame.
        "474554202f20485454502f312e310d0a0d0a" // HTTP.
      })
  void aBadFrameClosesItsConnectionAndNoOther(String hex) {
    WireClient bystander = connect();

    assertThat(connect().sendBytes(HexFormat.of().parseHex(hex)).isClosedByBroker()).isTrue();
    assertThat(bystander.metadata().brokers()).isNotEmpty();
  }

  @Test
  void aRequestThatIsCutOffStoresNothing() throws IOException {
    WireTopic orders = newTopic(1);
    for (int size : List.of(10, 200_000)) {
      WireClient wire = connect();
      byte[] frame = wire.frame(orders.produceRequest(TestBatch.of("x".repeat(size))), 9);
      wire.sendBytes(Arrays.copyOf(frame, frame.length - 1)).finish();
    }

    assertThat(orders.endOffset()).isZero();
  }

  @Test
  void aRequestForAllTopicsWithBytesLeftOverGetsThemAll() {
    WireClient wire = newTopic(1).wire();
    byte[] asLibrdkafkaWritesIt = {0, 0, 0, 0, 1, 0, 0};

    wire.sendBytes(wire.frame(ApiKey.METADATA, 12, asLibrdkafkaWritesIt));

    assertThat(wire.receive(MetadataResponse.class).topics())
        .extracting(MetadataResponseTopic::name)
        .contains(topic);
  }

  @Test
  void unknownTaggedFieldsAreSkippedInTheHeaderAndTheBody() {
    WireClient wire = connect();
    byte[] plain = wire.frame(ApiKey.METADATA, 12, new byte[] {1, 0, 0});
    byte[] oneTag = {1, 99, 2, 5, 5};
    int headerTagsAt = 14 + WireClient.CLIENT_ID.length();
    ByteBuf tagged =
        Unpooled.buffer()
            .writeBytes(plain, 0, headerTagsAt)
            .writeBytes(oneTag)
            .writeBytes(plain, headerTagsAt + 1, 3)
            .writeBytes(oneTag);

    wire.sendBytes(ByteBufUtil.getBytes(tagged.setInt(0, tagged.readableBytes() - 4)));

    assertThat(wire.receive(MetadataResponse.class).brokers()).isNotEmpty();
  }

  @Test
  void nobodyIsThrottled() {
    WireTopic orders = newTopic(1);
    WireClient wire = orders.wire();

    assertThat(
            wire.send(orders.produceRequest(TestBatch.of("a")))
                .receive(ProduceResponse.class)
                .throttleTimeMs())
        .isZero();
    assertThat(
            wire.send(orders.fetchRequest(position(0, 0)))
                .receive(FetchResponse.class)
                .throttleTimeMs())
        .isZero();
    assertThat(
            wire.send(new ApiVersionsRequest(), 2)
                .receive(ApiVersionsResponse.class)
                .throttleTimeMs())
        .isZero();
  }
}
