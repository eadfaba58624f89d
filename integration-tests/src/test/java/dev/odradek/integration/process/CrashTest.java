package dev.odradek.integration.process;

import static dev.odradek.protocol.ErrorCode.NONE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.odradek.compat.ChildProcess;
import dev.odradek.compat.TestBatch;
import dev.odradek.compat.WireClassicMember;
import dev.odradek.compat.WireTopic;
import dev.odradek.protocol.compression.Compression;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class CrashTest extends ProcessTestBase {
  @Test
  @Tag("slow")
  void killingTheBrokerAtAnyMomentLosesNothingThatItAcknowledged() throws Exception {
    var random = new Random(9);
    ChildProcess broker = serve();
    WireTopic orders = newTopic(1, "segment.bytes=1048576");
    long producer = orders.newProducerId();
    var stored = new AtomicInteger();
    var committed = new AtomicInteger(-1);

    for (int incarnation = 0; incarnation < 5; incarnation++) {
      WireTopic writer = orders.over(connect());
      WireClassicMember member = newMember();
      assertThat(member.committed(orders).committedOffset())
          .isGreaterThanOrEqualTo(committed.get());
      int killAt = stored.get() + 1 + random.nextInt(400);
      // After each restart, the writer first retries the batch whose response was lost in the kill.
      var writing =
          CompletableFuture.runAsync(
              () -> {
                for (int next = stored.get();
                    next < killAt + 10_000;
                    next = stored.incrementAndGet()) {
                  assertThat(
                          writer
                              .produce(TestBatch.of(value(next)).withProducer(producer, 0, next))
                              .baseOffset())
                      .isEqualTo(next);
                  assertThat(member.commit(writer, next)).isEqualTo(NONE);
                  committed.set(next);
                }
              });
      eventually().until(() -> stored.get() >= killAt || writing.isDone());
      broker.process().destroyForcibly().waitFor();
      assertThatThrownBy(writing::join).hasCauseInstanceOf(UncheckedIOException.class);
      broker = serve();
    }

    List<String> values = orders.over(connect()).values();
    assertThat(values.size()).isBetween(stored.get(), stored.get() + 1);
    assertThat(values)
        .isEqualTo(IntStream.range(0, values.size()).mapToObj(CrashTest::value).toList());
  }

  private static String value(int index) {
    return index + "x".repeat(10_000);
  }

  @Test
  void apachesDumpToolReadsEveryKindOfFile() {
    ChildProcess broker = serve(command("odradek --port 0 --set offsets.topic.num.partitions=1"));
    WireTopic orders = newTopic(1).append("x".repeat(5000), "y".repeat(5000));
    long producer = orders.newProducerId();
    orders.produce(TestBatch.of(Compression.ZSTD, "héllo").withProducer(producer, 0, 0));
    newMember().formStableGroup().commit(orders, 42);
    broker.process().destroy();
    broker.exitCode();
    String segment = "odradek-data/" + topic + "-0/00000000000000000000";

    assertThat(
            start(
                    command(
                        "kafka-dump-log.sh --print-data-log --files",
                        String.join(
                            ",",
                            segment + ".log",
                            segment + ".index",
                            segment + ".timeindex",
                            segment.replaceAll("0$", "3.snapshot"))))
                .succeed())
        .contains(
            "compresscodec: zstd",
            "isvalid: true",
            "offset: 1 position: 5070",
            "timestamp: ",
            "producerId: " + producer + " producerEpoch: 0")
        .doesNotContain("Mismatch", "Exception", "isvalid: false");
    assertThat(
            start(
                    command(
                        "kafka-dump-log.sh --offsets-decoder --files odradek-data/__consumer_offsets-0/00000000000000000000.log"))
                .succeed())
        .contains(group, "\"offset\":42", "\"protocolType\":\"connect\"");
  }
}
