package dev.odradek.bench;

import java.io.IOException;
import java.net.ConnectException;
import java.nio.file.Files;
import java.nio.file.Path;

/** A broker's process. */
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

  /** Returns once the topic, which is made if need be, has stored one more record. */
  void awaitTopic(String topic) throws IOException, InterruptedException {
    awaitTopic(topic, false);
  }

  /** The floor knows only writes. */
  void awaitTopic(String topic, boolean isFloor) throws IOException, InterruptedException {
    for (int attempt = 0; attempt < 20_000 && process.isAlive(); attempt++) {
      try (var producer = new RawProducer(port, topic, 1)) {
        if (isFloor ? producer.tryWrite() : producer.tryFirstWrite()) {
          return;
        }
      } catch (ConnectException notYetListening) {
        // The next attempt will tell.
      }
      Thread.sleep(5);
    }
    throw new IOException(
        "The broker never served " + topic + ". See broker.log under bench/target/work.");
  }

  /** A line of its status: VmRSS is what is resident now, and VmHWM the most that has been. */
  double mebibytes(String line) throws IOException {
    return Bench.number(
            line + ":\\s*(\\d+)", Files.readString(Path.of("/proc/" + process.pid() + "/status")))
        / 1024;
  }

  double cpuSeconds() {
    return (double) process.info().totalCpuDuration().orElseThrow().toNanos() / 1e9;
  }

  /** The part that is spent outside the kernel, which counts it in hundredths. */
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
