package dev.odradek.bench;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;

/** The stock producer and consumer, through a listener with TLS. */
final class OverTls {
  private static final String PASSWORD = "benchmark";

  private OverTls() {}

  static Map<Measure, Double> of(Contender contender, Path folder)
      throws IOException, InterruptedException {
    Path store = folder.resolve("keys.p12");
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
    ProcessBuilder command = contender.prepare(folder, port);
    contender.addListener(command, folder, port, "SSL://localhost:" + tlsPort);
    contender.set(command, "ssl.keystore.location=" + store);
    contender.set(command, "ssl.keystore.password=" + PASSWORD);
    try (Running broker = Running.launch(command, folder, port);
        Stage stage = Stage.of(broker)) {
      broker.awaitTopic("first");
      StockClients.stream(
          stage,
          Map.of(
              "bootstrap.servers",
              "localhost:" + tlsPort,
              "security.protocol",
              "SSL",
              "ssl.truststore.location",
              store.toString(),
              "ssl.truststore.password",
              PASSWORD));
      return stage.results();
    }
  }
}
