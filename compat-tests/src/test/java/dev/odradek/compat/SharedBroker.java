package dev.odradek.compat;

import static org.assertj.core.api.Assertions.assertThatCode;

import dev.odradek.platform.LocalDisk;
import dev.odradek.server.Broker;
import dev.odradek.server.LocalCluster;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/**
 * The broker that {@code -Dbootstrap.servers} names, or else one Odradek for the whole run. With
 * {@code -Dbrokers=3} it is the last of a cluster, and so not its controller.
 */
public final class SharedBroker implements BeforeAllCallback {
  private static final int BROKERS = Integer.getInteger("brokers", 1);

  private record Started(AutoCloseable running, int port, Path folder) implements AutoCloseable {
    static Started inTarget() {
      try {
        Path folder = Files.createTempDirectory(Path.of("target"), "shared-broker");
        Map<String, String> settings =
            new HashMap<>(
                Secured.IS_ON
                    ? Secured.brokerSettings()
                    : Map.of("listeners", "PLAINTEXT://localhost:0"));
        settings.put("log.dirs", folder.toString());
        if (BROKERS == 1) {
          Broker broker = Broker.start(settings);
          return new Started(broker, broker.port(), folder);
        }
        LocalCluster cluster = LocalCluster.start(settings, BROKERS);
        return new Started(cluster, cluster.brokers().get(BROKERS - 1).port(), folder);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }

    @Override
    public void close() throws IOException {
      assertThatCode(running::close).doesNotThrowAnyException();
      new LocalDisk().deleteTree(folder);
    }
  }

  private String address = System.getProperty("bootstrap.servers");

  @Override
  public void beforeAll(ExtensionContext context) throws IOException {
    if (address == null) {
      Started started =
          context
              .getRoot()
              .getStore(ExtensionContext.Namespace.GLOBAL)
              .getOrComputeIfAbsent(Started.class, type -> Started.inTarget(), Started.class);
      address = "localhost:" + started.port();
      if (Secured.IS_ON) {
        Secured.entitleUser(address);
      }
    }
  }

  String address() {
    return address;
  }
}
