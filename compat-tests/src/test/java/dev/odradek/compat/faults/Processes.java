package dev.odradek.compat.faults;

import static java.util.stream.Collectors.joining;

import dev.odradek.compat.BrokerTest;
import dev.odradek.compat.Script;
import dev.odradek.platform.Proxy;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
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
final class Processes implements AutoCloseable {
  static final List<Integer> BROKERS = List.of(1, 2, 3);

  private record Ports(int forClients, int forPeers, Proxy fromPeers, Proxy toZooKeeper) {}

  private final Path folder;
  private final List<String> settings;
  private final int zookeeperPort = Proxy.freePort();
  private final Map<Integer, Ports> ports = new TreeMap<>();
  private final Map<Integer, Script> brokers = new TreeMap<>();
  private Script zookeeper;

  /** The further settings are {@code key=value}, for every broker. */
  Processes(Path folder, String... settings) throws IOException {
    this.folder = folder;
    this.settings = List.of(settings);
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

  String addresses() {
    return ports.values().stream()
        .map(each -> "127.0.0.1:" + each.forClients())
        .collect(joining(","));
  }

  Path folder() {
    return folder;
  }

  Path dataOf(int id) {
    return folder.resolve("data-" + id);
  }

  Script broker(int id) {
    return brokers.get(id);
  }

  String zookeeperAddress() {
    return "127.0.0.1:" + zookeeperPort;
  }

  void startZooKeeper() {
    zookeeper =
        new Script(Script.command(folder, "zookeeper-server-start.sh zookeeper.properties"));
  }

  void killZooKeeper() throws IOException {
    zookeeper.close();
  }

  /** With a new disk, it is refused until its last registration has gone. */
  void start(int id) throws IOException {
    Ports own = ports.get(id);
    own.fromPeers().reopen();
    List<String> words = new ArrayList<>(List.of("--data-dir", dataOf(id).toString()));
    Stream.of(
            "broker.id=" + id,
            "zookeeper.connect=127.0.0.1:" + own.toZooKeeper().port(),
            "listeners=CLIENT://127.0.0.1:%d,PEER://127.0.0.1:%d"
                .formatted(own.forClients(), own.forPeers()),
            "advertised.listeners=PEER://127.0.0.1:" + own.fromPeers().port(),
            "listener.security.protocol.map=CLIENT:PLAINTEXT,PEER:PLAINTEXT",
            "inter.broker.listener.name=PEER",
            "min.insync.replicas=2",
            "group.consumer.session.timeout.ms=6000",
            "group.consumer.heartbeat.interval.ms=1000",
            "log.segment.bytes=2000000",
            "leader.imbalance.check.interval.seconds=20")
        .forEach(setting -> words.addAll(List.of("--set", setting)));
    settings.forEach(setting -> words.addAll(List.of("--set", setting)));
    BrokerTest.eventually()
        .until(
            () -> {
              if (!brokers.containsKey(id) || !brokers.get(id).process().isAlive()) {
                forget(id);
                ProcessBuilder command = Script.command(folder, "odradek", words.toArray());
                command
                    .environment()
                    .put(
                        "KAFKA_OPTS",
                        "-XX:TieredStopAtLevel=1 -XX:NativeMemoryTracking=summary"
                            + " -Dio.netty.leakDetection.level=paranoid -Dio.netty.leakDetection.targetRecords=0");
                brokers.put(id, new Script(command));
              }
              return brokers.get(id).output().contains("Try: ");
            });
  }

  /** Signals are named as kill takes them. */
  void signal(int id, String signal) throws IOException {
    signal(brokers.get(id), signal);
    if (signal.equals("KILL") || signal.equals("TERM")) {
      brokers.get(id).exitCode();
      forget(id);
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

  private void forget(int id) throws IOException {
    try (Script ended = brokers.remove(id)) {
      if (ended != null) {
        Files.writeString(
            folder.resolve("broker-" + id + ".log"),
            ended.output(),
            StandardOpenOption.CREATE,
            StandardOpenOption.APPEND);
      }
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
    for (int id : BROKERS) {
      forget(id);
      for (Proxy link : linksOf(id)) {
        link.close();
      }
    }
    killZooKeeper();
  }
}
