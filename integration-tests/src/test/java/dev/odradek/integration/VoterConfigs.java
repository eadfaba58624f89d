package dev.odradek.integration;

import static java.util.stream.Collectors.joining;

import dev.odradek.compat.BrokerTestBase;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Builds KRaft-style configs for the nodes of a cluster on this machine. */
public record VoterConfigs(Path dir, List<Integer> ports) {
  public static VoterConfigs of(int count, Path dir) {
    return new VoterConfigs(
        dir, Stream.generate(VoterConfigs::portWithRoomAbove).distinct().limit(count).toList());
  }

  /**
   * Picks a port whose neighbours at +1000 and +2000, which a voter also listens on, are free. The
   * range is below the ephemeral ports, and too narrow for two voters' ports to overlap. One test
   * JVM takes the odd ports and the other the even ones, because a port is not in use until its
   * voter starts.
   */
  private static int portWithRoomAbove() {
    return ThreadLocalRandom.current()
        .ints(1000, 14_000, 15_000)
        .filter(port -> port % 2 == BrokerTestBase.FORK % 2)
        .filter(port -> IntStream.of(port, port + 1000, port + 2000).allMatch(VoterConfigs::isFree))
        .findFirst()
        .orElseThrow();
  }

  private static boolean isFree(int port) {
    try (var probe = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
      return true;
    } catch (IOException e) {
      return false;
    }
  }

  /** Returns a node's config. The voters' ids start at 1. */
  public Map<String, String> node(int id, String roles) {
    List<String> listeners = new ArrayList<>();
    if (roles.contains("broker")) {
      listeners.add("PLAINTEXT://localhost:0");
    }
    if (roles.contains("controller") && id <= ports.size()) {
      listeners.add("CONTROLLER://localhost:" + ports.get(id - 1));
    }
    return new HashMap<>(
        Map.of(
            "node.id", String.valueOf(id),
            "process.roles", roles,
            "listeners", String.join(",", listeners),
            "controller.listener.names", "CONTROLLER",
            "controller.quorum.voters",
                IntStream.range(0, ports.size())
                    .mapToObj(i -> i + 1 + "@localhost:" + ports.get(i))
                    .collect(joining(",")),
            "log.dirs", dir.resolve("node-" + id).toString()));
  }
}
