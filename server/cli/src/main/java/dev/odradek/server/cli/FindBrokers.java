package dev.odradek.server.cli;

import static java.util.stream.Collectors.joining;

import dev.odradek.metadata.cluster.Endpoint;
import dev.odradek.metadata.layout.BrokerZNodes;
import dev.odradek.metadata.store.MetadataStore;
import dev.odradek.metadata.store.MetadataStoreException;
import dev.odradek.metadata.zookeeper.ZkConnectConfig;
import dev.odradek.metadata.zookeeper.ZooKeeperStore;
import dev.odradek.platform.StartupException;
import dev.odradek.platform.SystemClock;
import dev.odradek.server.logging.ConsoleLog;

/**
 * Prints the addresses of the live brokers that are registered in ZooKeeper. The tool scripts use
 * it to turn {@code --zookeeper} into {@code --bootstrap-server}.
 */
public final class FindBrokers {
  private static final int TIMEOUT_MS = 10_000;

  private FindBrokers() {}

  public static void main(String[] args) {
    ConsoleLog.install();
    try {
      System.out.println(addresses(ZkConnectConfig.parse(args[0], TIMEOUT_MS, TIMEOUT_MS)));
    } catch (StartupException | MetadataStoreException e) {
      System.err.println(e.getMessage());
      System.exit(1);
    }
  }

  private static String addresses(ZkConnectConfig ensemble) {
    try (var clock = new SystemClock();
        MetadataStore store = ZooKeeperStore.connect(ensemble, clock)) {
      String addresses =
          BrokerZNodes.readAll(store).values().stream()
              .flatMap(broker -> broker.endpoints().stream().limit(1))
              .map(Endpoint::address)
              .collect(joining(","));
      if (addresses.isEmpty()) {
        throw new StartupException(
            "No broker is registered in %s. Start one with that zookeeper.connect, or use --bootstrap-server."
                .formatted(ensemble));
      }
      return addresses;
    }
  }
}
