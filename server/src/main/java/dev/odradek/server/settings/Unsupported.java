package dev.odradek.server.settings;

import dev.odradek.platform.StartupException;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Settings that it would be dangerous to ignore: their author counts on a cluster, or on ACLs. */
final class Unsupported {
  private Unsupported() {}

  static void refuse(Map<String, String> given) {
    for (String key : List.of("zookeeper.set.acl", "zookeeper.ssl.client.enable")) {
      if (Boolean.parseBoolean(given.getOrDefault(key, "").strip())) {
        throw new StartupException(
            key
                + " is true, but Odradek reaches ZooKeeper without TLS or ACLs. Remove the setting if only brokers and operators can reach ZooKeeper.");
      }
    }
    if (!given.getOrDefault("authorizer.class.name", "").isBlank()) {
      throw new StartupException(
          "authorizer.class.name is set, but Odradek has no ACLs and would let every client do everything. Remove the setting if that is acceptable.");
    }
    if (given.getOrDefault("process.roles", "").strip().equalsIgnoreCase("controller")) {
      throw new StartupException(
          "process.roles asks for a controller alone, but Odradek's controller is part of its broker. Start it with the broker's file instead.");
    }
    for (String key : List.of("controller.quorum.voters", "controller.quorum.bootstrap.servers")) {
      if (Stream.of(given.getOrDefault(key, "").split(",")).filter(node -> !node.isBlank()).count()
          > 1) {
        throw new StartupException(
            key
                + " names several nodes, but Odradek's clusters form through ZooKeeper. Set zookeeper.connect instead, or remove the setting to run alone.");
      }
    }
  }
}
