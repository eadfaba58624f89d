package dev.odradek.compat;

import static java.util.stream.Collectors.joining;

import dev.odradek.platform.FaultyTcpProxy;
import dev.odradek.protocol.Uuid;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The config and the formatted log directory of an Apache Kafka node, which need not be running.
 */
public record ApacheNode(ApacheKafkaJars kafka, Path config, String address) {
  /** Formats the nodes of one cluster. Their ids start at 1, and each is broker and controller. */
  public static List<ApacheNode> formatCluster(
      String release, Path dir, int size, Map<String, String> extraConfig) throws IOException {
    ApacheKafkaJars kafka = ApacheKafkaJars.fetch("-Pbroker", "-Dkafka=" + release);
    String clusterId = Uuid.random().toString();
    List<String> addresses =
        Stream.generate(() -> "127.0.0.1:" + FaultyTcpProxy.freePort())
            .distinct()
            .limit(2L * size)
            .toList();
    String voters =
        IntStream.rangeClosed(1, size)
            .mapToObj(id -> id + "@" + addresses.get(size + id - 1))
            .collect(joining(","));
    List<ApacheNode> nodes = new ArrayList<>();
    for (int id = 1; id <= size; id++) {
      String address = addresses.get(id - 1);
      Path config =
          Files.writeString(
              dir.resolve("server-" + id + ".properties"),
              """
              process.roles=broker,controller
              node.id=%1$d
              controller.quorum.voters=%2$s
              listeners=PLAINTEXT://%3$s,CONTROLLER://%4$s
              advertised.listeners=PLAINTEXT://%3$s
              controller.listener.names=CONTROLLER
              offsets.topic.replication.factor=%5$d
              offsets.topic.num.partitions=1
              log.dirs=%6$s
              """
                      .formatted(
                          id,
                          voters,
                          address,
                          addresses.get(size + id - 1),
                          size,
                          dir.resolve("data-" + id))
                  + extraConfig.entrySet().stream().map(Object::toString).collect(joining("\n")));
      try (var format =
          kafka.java(
              "kafka.tools.StorageTool", "format", "-t", clusterId, "-c", config.toString())) {
        format.succeed();
      }
      nodes.add(new ApacheNode(kafka, config, address));
    }
    return nodes;
  }

  /** Starts the node's process, and does not wait until it serves, for which it needs a quorum. */
  public ApacheBroker launch() {
    return new ApacheBroker(kafka.java("-Xmx1g", "kafka.Kafka", config.toString()), address);
  }
}
