package dev.odradek.bench;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.util.List;
import java.util.Map;
import javax.net.SocketFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;

/** A round's streams of records, through a listener with TLS. */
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
    Path client =
        Files.writeString(
            folder.resolve("client.properties"),
            "security.protocol=SSL\nssl.truststore.location=%s\nssl.truststore.password=%s\n"
                .formatted(store, PASSWORD));
    int port = Bench.freePort();
    int tlsPort = Bench.freePort();
    ProcessBuilder command = contender.prepare(folder, port);
    contender.addListener(command, folder, port, "SSL://localhost:" + tlsPort);
    contender.set(command, "ssl.keystore.location=" + store);
    contender.set(command, "ssl.keystore.password=" + PASSWORD);
    try (Running broker = Running.launch(command, folder, port)) {
      var round =
          new Round(
              broker, tlsPort, trusting(store), List.of("--command-config", client.toString()));
      Map<Measure, Double> results = round.throughput();
      // The first reading is also the broker's first bulk encryption, which it has yet to compile.
      results.put(Measure.STOCK_CONSUMER_AGAIN, round.stockConsumer());
      return results;
    }
  }

  private static SocketFactory trusting(Path store) throws IOException {
    try {
      var trust = TrustManagerFactory.getInstance("PKIX");
      trust.init(KeyStore.getInstance(store.toFile(), PASSWORD.toCharArray()));
      var context = SSLContext.getInstance("TLS");
      context.init(null, trust.getTrustManagers(), null);
      return context.getSocketFactory();
    } catch (GeneralSecurityException e) {
      throw new IOException(e);
    }
  }
}
