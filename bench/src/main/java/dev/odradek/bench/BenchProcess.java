package dev.odradek.bench;

import java.io.IOException;
import java.net.ConnectException;
import java.nio.file.Files;
import java.nio.file.Path;

/** The process of a broker, or of a service that it needs. */
record BenchProcess(Process process, int port) implements AutoCloseable {
  static BenchProcess launch(ProcessBuilder command, Path directory, int port) throws IOException {
    return new BenchProcess(
        command
            .redirectErrorStream(true)
            .redirectOutput(
                ProcessBuilder.Redirect.appendTo(directory.resolve("broker.log").toFile()))
            .start(),
        port);
  }

  /** Returns once the topic, which is created if need be, has stored one more record. */
  void awaitTopic(String topic) throws IOException, InterruptedException {
    awaitTopic(topic, false);
  }

  /** {@link FloorBroker} serves only Produce, so it gets no Metadata request. */
  void awaitTopic(String topic, boolean isFloor) throws IOException, InterruptedException {
    for (int attempt = 0; attempt < 20_000 && process.isAlive(); attempt++) {
      try (var producer = new RawProducer(port, topic, 1)) {
        if (isFloor ? producer.tryWrite() : producer.tryFirstWrite()) {
          return;
        }
      } catch (ConnectException notYetListening) {
        // The broker is still starting, so the loop tries again.
      }
      Thread.sleep(5);
    }
    throw new IOException(
        "The broker never served " + topic + ". See broker.log under bench/target/work.");
  }

  /**
   * Returns a line of the process's status: VmRSS is its resident memory, and VmHWM the peak of
   * that.
   */
  double mebibytes(String line) throws IOException {
    return Bench.number(
            line + ":\\s*(\\d+)", Files.readString(Path.of("/proc/" + process.pid() + "/status")))
        / 1024;
  }

  double cpuSeconds() {
    return (double) process.info().totalCpuDuration().orElseThrow().toNanos() / 1e9;
  }

  /** Returns the CPU time in user mode, which the kernel counts in hundredths of a second. */
  double userCpuSeconds() throws IOException {
    return Bench.number(
            "\\) (?:\\S+ ){11}(\\d+)",
            Files.readString(Path.of("/proc/" + process.pid() + "/stat")))
        / 100;
  }

  void stopCleanly() throws InterruptedException {
    process.destroy();
    process.waitFor();
  }

  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }
}
