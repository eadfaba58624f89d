package dev.odradek.assurance.faults;

import static java.util.stream.Collectors.joining;

import dev.odradek.compat.ApacheBroker;
import dev.odradek.compat.ApacheNode;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Apache Kafka nodes as child processes, each of which is both a broker and a controller. */
final class ApacheProcessCluster implements RestartableCluster {
  private final List<ApacheNode> nodes;
  private final Map<Integer, ApacheBroker> running = new TreeMap<>();

  ApacheProcessCluster(Path dir, int size) throws IOException {
    Map<String, String> config = new HashMap<>();
    for (String topic : List.of("transaction.state.log", "share.coordinator.state.topic")) {
      config.put(topic + ".num.partitions", "3");
      config.put(topic + ".replication.factor", String.valueOf(size));
      config.put(topic + ".min.isr", String.valueOf(size / 2 + 1));
    }
    config.put("offsets.topic.num.partitions", "3");
    config.put("min.insync.replicas", String.valueOf(size / 2 + 1));
    nodes = ApacheNode.formatCluster(ApacheBroker.NEWEST, dir, size, config);
  }

  @Override
  public String addresses() {
    return nodes.stream().map(ApacheNode::address).collect(joining(","));
  }

  @Override
  public void start(List<Integer> ids) {
    ids.forEach(id -> running.put(id, nodes.get(id - 1).launch()));
    ids.forEach(id -> running.get(id).awaitStart());
  }

  @Override
  public void kill(int id) throws IOException {
    running.remove(id).close();
  }

  @Override
  public void close() throws IOException {
    for (int id : List.copyOf(running.keySet())) {
      kill(id);
    }
  }
}
