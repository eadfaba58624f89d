package dev.odradek.integration.process;

import static dev.odradek.protocol.ErrorCode.NONE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.odradek.compat.ChildProcess;
import dev.odradek.compat.TestBatch;
import dev.odradek.compat.WireClient;
import dev.odradek.compat.WireTopic;
import dev.odradek.protocol.message.ProduceResponse.PartitionProduceResponse;
import java.util.Collections;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Tests a broker process that is short of heap or of file descriptors. */
class ResourceExhaustionTest extends ProcessTestBase {
  private ChildProcess serveWithHeap(String size) {
    ProcessBuilder command = command("odradek --port 0");
    command.environment().put("KAFKA_HEAP_OPTS", "-XX:+ExitOnOutOfMemoryError -Xmx" + size);
    return serve(command);
  }

  private ChildProcess serveWithDescriptors(int limit) {
    ProcessBuilder command = command("odradek --port 0");
    command.command().addAll(0, List.of("sh", "-c", "ulimit -n $0 && exec \"$@\"", "" + limit));
    return serve(command);
  }

  private static List<PartitionProduceResponse> writeToAll(
      WireTopic topic, int partitions, TestBatch batch) {
    topic
        .wire()
        .send(
            topic.produceRequest(Collections.nCopies(partitions, batch).toArray(TestBatch[]::new)));
    return topic.produced();
  }

  @Test
  void twelveThousandProducersOnAHundredPartitionsFitInASmallHeap() {
    ChildProcess broker = serveWithHeap("128m");
    WireTopic orders = newTopic(100);
    TestBatch first = TestBatch.of("a").withProducer(orders.newProducerId(), 0, 0);
    writeToAll(orders, 100, first);
    for (int i = 1; i < 12_000; i++) {
      assertThat(
              writeToAll(orders, 100, TestBatch.of("a").withProducer(orders.newProducerId(), 0, 0)))
          .allMatch(each -> each.errorCode() == NONE);
    }

    for (Consumer<Process> end :
        List.<Consumer<Process>>of(Process::destroyForcibly, Process::destroy, Process::destroy)) {
      assertThat(writeToAll(orders.over(connect()), 100, first))
          .as("a retry of the first producer")
          .allMatch(each -> each.errorCode() == NONE && each.baseOffset() == 0);
      end.accept(broker.process());
      broker.exitCode();
      assertThat(broker.output()).doesNotContain("OutOfMemory", "ERROR");
      broker = serveWithHeap("128m");
    }
    assertThat(orders.over(connect()).append("last").endOffset()).isEqualTo(12_001);
  }

  @Test
  void morePartitionsThanDescriptorsAreWrittenAndConnectionsAreStillServed() {
    ChildProcess broker = serveWithDescriptors(1024);
    WireTopic orders = newTopic(1500);

    assertThat(writeToAll(orders, 1500, TestBatch.of("a")))
        .filteredOn(each -> each.errorCode() != NONE)
        .size()
        .isZero();

    for (int i = 0; i < 300; i++) {
      assertThat(connect().metadata().brokers()).hasSize(1);
    }
    broker.process().destroy();
    broker.exitCode();
    assertThat(broker.output()).doesNotContain("Too many open files", "ERROR");
  }

  @Test
  void moreConnectionsThanDescriptorsStopNoWriteAndNewOnesAreServedAfterwards() throws Exception {
    ChildProcess broker = serveWithDescriptors(256);
    WireTopic orders = newTopic(300);
    List<WireClient> crowd = Stream.generate(this::connect).limit(300).toList();
    eventually().until(() -> broker.output().contains("open files"));

    assertThat(writeToAll(orders, 300, TestBatch.of("a")))
        .filteredOn(each -> each.errorCode() != NONE)
        .size()
        .isZero();
    for (WireClient each : crowd) {
      each.close();
    }

    eventually()
        .ignoreExceptions()
        .untilAsserted(() -> assertThat(orders.over(connect()).values()).containsExactly("a"));
  }

  @Test
  void connectionsAreServedAgainAfterTheDescriptorsRanOut() throws Exception {
    ChildProcess broker = serveWithDescriptors(256);
    String pid = String.valueOf(broker.process().pid());
    ChildProcess.run(new ProcessBuilder("prlimit", "--pid", pid, "--nofile=8:"));
    WireClient waiting = connect();
    eventually().until(() -> broker.output().contains("Too many open files"));

    ChildProcess.run(new ProcessBuilder("prlimit", "--pid", pid, "--nofile=256:"));

    assertThat(waiting.metadata().brokers()).hasSize(1);
    assertThat(newTopic(1).append("a").values()).containsExactly("a");
  }
}
