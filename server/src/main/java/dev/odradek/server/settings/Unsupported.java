package dev.odradek.server.settings;

import dev.odradek.platform.StartupException;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Settings that it would be dangerous to ignore: their author counts on a cluster, or on ACLs. */
final class Unsupported {
  private Unsupported() {}

  static void refuse(Map<String, String> given) {
    if (!given.getOrDefault("zookeeper.connect", "").isBlank()) {
      throw new StartupException(
          "zookeeper.connect is set, but Odradek runs only as a single broker, which keeps its metadata in its data folder. Remove the setting.");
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
                + " names several nodes, but Odradek runs only as a single broker and would not join them. Remove the setting to run it alone.");
      }
    }
  }
}
