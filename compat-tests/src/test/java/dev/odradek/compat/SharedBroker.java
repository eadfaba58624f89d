package dev.odradek.compat;

import dev.odradek.server.Broker;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ExtensionContext.Namespace;

/** The broker that {@code -Dbootstrap.servers} names, or else one Odradek for the whole run. */
public final class SharedBroker implements BeforeAllCallback {
  private record Started(Broker broker) implements AutoCloseable {
    static Started inTarget() {
      try {
        Path folder = Files.createTempDirectory(Path.of("target"), "shared-broker");
        return new Started(
            Broker.start(
                Map.of("listeners", "PLAINTEXT://localhost:0", "log.dirs", folder.toString())));
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }

    @Override
    public void close() throws IOException {
      broker.close();
      try (Stream<Path> paths = Files.walk(broker.dataFolders().get(0))) {
        for (Path path : paths.sorted(Comparator.reverseOrder()).toList()) {
          Files.delete(path);
        }
      }
    }
  }

  private String address = System.getProperty("bootstrap.servers");

  @Override
  public void beforeAll(ExtensionContext context) {
    if (address == null) {
      Started started =
          context
              .getRoot()
              .getStore(Namespace.GLOBAL)
              .getOrComputeIfAbsent(Started.class, type -> Started.inTarget(), Started.class);
      address = "localhost:" + started.broker().port();
    }
  }

  String address() {
    return address;
  }
}
