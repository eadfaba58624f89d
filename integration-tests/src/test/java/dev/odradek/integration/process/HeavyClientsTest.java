package dev.odradek.integration.process;

import static dev.odradek.compat.WireTopic.position;
import static org.assertj.core.api.Assertions.assertThat;

import dev.odradek.compat.ChildProcess;
import dev.odradek.compat.TestBatch;
import dev.odradek.compat.WireClient;
import dev.odradek.compat.WireTopic;
import dev.odradek.protocol.compression.Compression;
import dev.odradek.protocol.record.BatchBuilder;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.OS;

/** Tests clients whose requests would need far more memory than the broker has. */
@Tag("slow")
class HeavyClientsTest extends ProcessTestBase {
  private static TestBatch inflatingTo900Megabytes() {
    var batch = new BatchBuilder(Compression.GZIP);
    var zeros = new byte[100_000_000];
    IntStream.range(0, 9).forEach(i -> batch.add(1, null, zeros));
    return TestBatch.of(batch);
  }

  @Test
  void aBurstOfLargeRequestsLeavesRoomForTheLargest() throws IOException {
    serve(command("odradek --port 0"));
    WireTopic orders = newTopic(1);
    for (int sizeBytes : List.of(530_000, 270_000)) {
      var request = orders.produceRequest(TestBatch.of("x".repeat(sizeBytes)));
      byte[] frame = connect().frame(request, 3);
      List<WireClient> burst =
          Stream.generate(this::connect).limit(240_000_000 / sizeBytes).toList();
      burst.forEach(wire -> wire.sendBytes(Arrays.copyOf(frame, frame.length - 1)));
      for (WireClient wire : burst) {
        wire.finish();
      }
    }

    byte[] largest =
        connect().frame(orders.produceRequest(TestBatch.of("x".repeat(104_000_000))), 3);
    List<WireClient> senders = List.of(connect(), connect());
    senders.forEach(wire -> wire.sendBytes(Arrays.copyOf(largest, largest.length - 1)));

    assertThat(senders)
        .allSatisfy(wire -> assertThat(wire.sendBytes(new byte[1]).receiveFrame()).isNotEmpty());
  }

  @Test
  void aBrokerWithHalfAGigabyteOfHeapGoesOnServing() throws IOException {
    ProcessBuilder command = command("odradek --port 0");
    command.environment().put("KAFKA_HEAP_OPTS", "-Xmx512m");
    ChildProcess broker = serve(command);
    WireTopic orders = newTopic(1);
    WireTopic bombed = WireTopic.create(connect(), "bombed", 1);

    bombed.wire().send(bombed.produceRequest(inflatingTo900Megabytes()));
    byte[] announcement = ByteBuffer.allocate(4).putInt(100 << 20).array();
    for (int i = 0; i < 200; i++) {
      connect().sendBytes(announcement);
      connect().sendBytes(Arrays.copyOf(announcement, 70_000));
    }
    IntStream.range(0, 50).forEach(i -> orders.append("x".repeat(1_000_000)));
    WireClient hoarder = connect();
    IntStream.range(0, 200).forEach(i -> hoarder.send(orders.fetchRequest(position(0, 0))));

    assertThat(bombed.produced().get(0).baseOffset()).isZero();
    assertThat(bombed.offsetAt(1).offset()).isZero();
    assertThat(orders.append("last").values()).hasSize(51);
    assertThat(broker.output()).doesNotContain("OutOfMemory", "ERROR");
    if (OS.LINUX.isCurrentOs()) {
      String peak =
          Files.readString(Path.of("/proc/" + broker.process().pid() + "/status"))
              .replaceAll("(?s).*VmHWM:\\s*(\\d+).*", "$1");
      assertThat(Long.parseLong(peak)).as("the most resident KiB").isLessThan(1_000_000);
    }
  }
}
