package dev.odradek.bench;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;

/** Measures the stock producer and consumer through a TLS listener. */
final class TlsStudy {
  private static final String PASSWORD = "benchmark";

  private TlsStudy() {}

  static Map<Measure, Double> of(BenchTarget target, Path directory)
      throws IOException, InterruptedException {
    Path store = directory.resolve("keys.p12");
    Bench.run(
        new ProcessBuilder(
            System.getProperty("java.home") + "/bin/keytool",
            "-genkeypair",
            "-keyalg",
            "EC",
            "-dname",
            "CN=localhost",
            "-keystore",
            store.toString(),
            "-storepass",
            PASSWORD));
    int port = Bench.freePort();
    int tlsPort = Bench.freePort();
    ProcessBuilder command = target.prepare(directory, port);
    target.addListener(command, directory, port, "SSL://localhost:" + tlsPort);
    target.setConfig(command, "ssl.keystore.location=" + store);
    target.setConfig(command, "ssl.keystore.password=" + PASSWORD);
    try (BenchProcess broker = BenchProcess.launch(command, directory, port);
        BenchSession session = BenchSession.of(broker)) {
      broker.awaitTopic("first");
      StockClientWorkloads.stream(
          session,
          Map.of(
              "bootstrap.servers",
              "localhost:" + tlsPort,
              "security.protocol",
              "SSL",
              "ssl.truststore.location",
              store.toString(),
              "ssl.truststore.password",
              PASSWORD));
      return session.results();
    }
  }
}
