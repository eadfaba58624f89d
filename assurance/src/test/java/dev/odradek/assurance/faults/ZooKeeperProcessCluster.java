package dev.odradek.assurance.faults;

import static java.util.stream.Collectors.joining;

import dev.odradek.compat.BrokerTestBase;
import dev.odradek.compat.ChildProcess;
import dev.odradek.platform.FaultyTcpProxy;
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
 * Three brokers and a ZooKeeper server, as child processes. The brokers reach ZooKeeper and each
 * other through proxies, which a fault can disconnect.
 */
public final class ZooKeeperProcessCluster implements ProcessCluster {
  private record Ports(
      int clientPort,
      int interBrokerPort,
      FaultyTcpProxy interBrokerProxy,
      FaultyTcpProxy zooKeeperProxy) {}

  private final Path dir;
  private final List<String> config;
  private final int zookeeperPort = FaultyTcpProxy.freePort();
  private final Map<Integer, Ports> ports = new TreeMap<>();
  private final BrokerProcesses nodes;
  private ChildProcess zookeeper;

  /** Every broker gets the extra configs, which are given as {@code key=value}. */
  public ZooKeeperProcessCluster(Path dir, String... configs) throws IOException {
    this.dir = dir;
    this.config = List.of(configs);
    nodes = new BrokerProcesses(dir, this::setUp);
    Files.writeString(
        dir.resolve("zookeeper.properties"),
        "dataDir=./zookeeper\nclientPortAddress=127.0.0.1\nclientPort=%d\nmaxClientCnxns=0\n"
            .formatted(zookeeperPort));
    for (int id : BROKERS) {
      int interBrokerPort = FaultyTcpProxy.freePort();
      ports.put(
          id,
          new Ports(
              FaultyTcpProxy.freePort(),
              interBrokerPort,
              new FaultyTcpProxy(FaultyTcpProxy.freePort(), interBrokerPort),
              new FaultyTcpProxy(0, zookeeperPort)));
    }
  }

  @Override
  public String addresses() {
    return ports.values().stream()
        .map(each -> "127.0.0.1:" + each.clientPort())
        .collect(joining(","));
  }

  @Override
  public BrokerProcesses nodes() {
    return nodes;
  }

  public ChildProcess broker(int id) {
    return nodes.get(id);
  }

  public String zookeeperAddress() {
    return "127.0.0.1:" + zookeeperPort;
  }

  public void startZooKeeper() {
    zookeeper =
        new ChildProcess(
            ChildProcess.command(dir, "zookeeper-server-start.sh zookeeper.properties"));
  }

  void killZooKeeper() throws IOException {
    zookeeper.close();
  }

  private void setUp(int id, ProcessBuilder command) {
    Ports own = ports.get(id);
    BrokerProcesses.set(
        command,
        Stream.of(
            "broker.id=" + id,
            "zookeeper.connect=127.0.0.1:" + own.zooKeeperProxy().port(),
            "listeners=CLIENT://127.0.0.1:%d,PEER://127.0.0.1:%d"
                .formatted(own.clientPort(), own.interBrokerPort()),
            "advertised.listeners=PEER://127.0.0.1:" + own.interBrokerProxy().port(),
            "listener.security.protocol.map=CLIENT:PLAINTEXT,PEER:PLAINTEXT",
            "inter.broker.listener.name=PEER"));
    BrokerProcesses.set(command, config.stream());
  }

  public void start(int id) throws IOException {
    ports.get(id).interBrokerProxy().reopen();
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
      ports
          .get(id)
          .interBrokerProxy()
          .close(); // The proxy must not accept connections for a broker that is down.
    }
  }

  void signalZooKeeper(String signal) throws IOException {
    signal(zookeeper, signal);
  }

  static void signal(ChildProcess target, String signal) throws IOException {
    try (var kill =
        new ChildProcess(
            new ProcessBuilder("sh", "-c", "kill -s " + signal + " " + target.process().pid()))) {
      kill.succeed();
    }
  }

  static void awaitFullIsrs(Admin admin) {
    BrokerTestBase.eventually()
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

  /**
   * Returns the proxy through which the broker's followers reach it, and the one through which it
   * reaches ZooKeeper.
   */
  List<FaultyTcpProxy> proxiesOf(int id) {
    return List.of(ports.get(id).interBrokerProxy(), ports.get(id).zooKeeperProxy());
  }

  @Override
  public void close() throws IOException {
    nodes.close();
    for (int id : BROKERS) {
      for (FaultyTcpProxy proxy : proxiesOf(id)) {
        proxy.close();
      }
    }
    killZooKeeper();
  }
}
