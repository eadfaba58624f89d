package dev.odradek.compat.faults;

import static java.util.stream.Collectors.joining;

import dev.odradek.compat.BrokerTest;
import dev.odradek.compat.Script;
import dev.odradek.platform.Proxy;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ListTopicsOptions;

/**
 * Three brokers and a ZooKeeper server as processes. Brokers reach it, and each other, through
 * proxies.
 */
public final class Processes implements ProcessCluster {
  private record Ports(int forClients, int forPeers, Proxy fromPeers, Proxy toZooKeeper) {}

  private final Path folder;
  private final List<String> settings;
  private final int zookeeperPort = Proxy.freePort();
  private final Map<Integer, Ports> ports = new TreeMap<>();
  private final Nodes nodes;
  private Script zookeeper;

  /** The further settings are {@code key=value}, for every broker. */
  public Processes(Path folder, String... settings) throws IOException {
    this.folder = folder;
    this.settings = List.of(settings);
    nodes = new Nodes(folder, this::setUp);
    Files.writeString(
        folder.resolve("zookeeper.properties"),
        "dataDir=./zookeeper\nclientPortAddress=127.0.0.1\nclientPort=%d\nmaxClientCnxns=0\n"
            .formatted(zookeeperPort));
    for (int id : BROKERS) {
      int forPeers = Proxy.freePort();
      ports.put(
          id,
          new Ports(
              Proxy.freePort(),
              forPeers,
              new Proxy(Proxy.freePort(), forPeers),
              new Proxy(0, zookeeperPort)));
    }
  }

  @Override
  public String addresses() {
    return ports.values().stream()
        .map(each -> "127.0.0.1:" + each.forClients())
        .collect(joining(","));
  }

  @Override
  public Nodes nodes() {
    return nodes;
  }

  Script broker(int id) {
    return nodes.get(id);
  }

  String zookeeperAddress() {
    return "127.0.0.1:" + zookeeperPort;
  }

  public void startZooKeeper() {
    zookeeper =
        new Script(Script.command(folder, "zookeeper-server-start.sh zookeeper.properties"));
  }

  void killZooKeeper() throws IOException {
    zookeeper.close();
  }

  private void setUp(int id, ProcessBuilder command) {
    Ports own = ports.get(id);
    Nodes.set(
        command,
        Stream.of(
            "broker.id=" + id,
            "zookeeper.connect=127.0.0.1:" + own.toZooKeeper().port(),
            "listeners=CLIENT://127.0.0.1:%d,PEER://127.0.0.1:%d"
                .formatted(own.forClients(), own.forPeers()),
            "advertised.listeners=PEER://127.0.0.1:" + own.fromPeers().port(),
            "listener.security.protocol.map=CLIENT:PLAINTEXT,PEER:PLAINTEXT",
            "inter.broker.listener.name=PEER"));
    Nodes.set(command, settings.stream());
  }

  void start(int id) throws IOException {
    ports.get(id).fromPeers().reopen();
    nodes.start(List.of(id));
  }

  @Override
  public void start(List<Integer> ids) throws IOException {
    for (int id : ids) {
      start(id);
    }
  }

  @Override
  public void signal(int id, String signal) throws IOException {
    if (nodes.signal(id, signal)) {
      ports.get(id).fromPeers().close(); // So that connections are refused, as they would be.
    }
  }

  void signalZooKeeper(String signal) throws IOException {
    signal(zookeeper, signal);
  }

  static void signal(Script target, String signal) throws IOException {
    try (var kill =
        new Script(
            new ProcessBuilder("sh", "-c", "kill -s " + signal + " " + target.process().pid()))) {
      kill.succeed();
    }
  }

  static void awaitFullIsrs(Admin admin) {
    BrokerTest.eventually()
        .ignoreExceptions()
        .until(
            () ->
                admin
                    .describeTopics(
                        admin.listTopics(new ListTopicsOptions().listInternal(true)).names().get())
                    .allTopicNames()
                    .get()
                    .values()
                    .stream()
                    .flatMap(topic -> topic.partitions().stream())
                    .allMatch(partition -> partition.isr().size() == partition.replicas().size()));
  }

  /** The links to its followers and to ZooKeeper. */
  List<Proxy> linksOf(int id) {
    return List.of(ports.get(id).fromPeers(), ports.get(id).toZooKeeper());
  }

  @Override
  public void close() throws IOException {
    nodes.close();
    for (int id : BROKERS) {
      for (Proxy link : linksOf(id)) {
        link.close();
      }
    }
    killZooKeeper();
  }
}
