package dev.odradek.integration.process;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.odradek.compat.ChildProcess;
import dev.odradek.server.cli.Main;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("slow")
class FullHeapTest extends ProcessTestBase {
  /** Runs a broker, and fills the heap once standard input ends. */
  public static final class LeakingBroker {
    static final Deque<byte[]> LEAKED = new ArrayDeque<>();

    private LeakingBroker() {}

    public static void main(String[] words) throws IOException {
      new Thread(() -> Main.main(words)).start();
      System.in.transferTo(System.out);
      while (true) {
        LEAKED.add(new byte[16_384]);
      }
    }
  }

  @Test
  void aProcessWhoseHeapStaysFullSaysSoAndExits() throws Exception {
    ChildProcess broker =
        closeLater(
            ChildProcess.java(
                System.getProperty("java.class.path"),
                "-Xmx48m",
                LeakingBroker.class.getName(),
                "--port=0",
                "--data-dir=" + dir));
    broker.awaitAddress();

    broker.type("");

    assertThat(broker.process().waitFor(60, SECONDS)).as("it has exited").isTrue();
    assertThat(broker.exitCode()).isNotZero();
    assertThat(broker.output()).containsPattern("heap of \\d+ MiB is full.*KAFKA_HEAP_OPTS");
  }
}
