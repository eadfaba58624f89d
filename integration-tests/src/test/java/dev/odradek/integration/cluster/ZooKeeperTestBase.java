package dev.odradek.integration.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.odradek.metadata.store.MetadataStore;
import dev.odradek.metadata.store.ZNodeOp;
import dev.odradek.metadata.zookeeper.TestZooKeeper;
import dev.odradek.metadata.zookeeper.ZkConnectConfig;
import dev.odradek.metadata.zookeeper.ZooKeeperStore;
import dev.odradek.platform.FaultyTcpProxy;
import dev.odradek.platform.ManualClock;
import dev.odradek.server.broker.Broker;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/**
 * The base of tests whose brokers use a real ZooKeeper server. Each broker reaches it through a
 * proxy of its own, which a test can disconnect.
 */
abstract class ZooKeeperTestBase extends MultiBrokerTestBase {
  final Map<Integer, FaultyTcpProxy> proxies = new HashMap<>();
  TestZooKeeper zookeeper;
  private MetadataStore tree;

  @BeforeEach
  void startZooKeeper() throws Exception {
    zookeeper = new TestZooKeeper(dir.resolve("zookeeper"));
  }

  @AfterEach
  void stopEverything() throws Exception {
    closeAll();
    List.copyOf(brokers.keySet()).forEach(this::stop);
    for (FaultyTcpProxy proxy : proxies.values()) {
      proxy.close();
    }
    zookeeper.close();
  }

  /** Returns direct access to the znodes, as an operator's ZooKeeper shell has it. */
  MetadataStore tree() {
    if (tree == null) {
      tree =
          closeLater(
              ZooKeeperStore.connect(
                  ZkConnectConfig.parse(zookeeper.address() + "/kafka", 30_000, 30_000),
                  new ManualClock()));
    }
    return tree;
  }

  void put(String path, String data) {
    assertThat(tree().write(List.of(ZNodeOp.replacing(path, tree().read(path), data)))).isTrue();
  }

  Map<String, String> configOf(int id) {
    try {
      if (!proxies.containsKey(id)) {
        proxies.put(id, new FaultyTcpProxy(0, zookeeper.port()));
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    Map<String, String> own = new HashMap<>(config);
    own.put("broker.id", String.valueOf(id));
    own.put("log.dirs", logDirOf(id).toString());
    own.put("zookeeper.connect", "127.0.0.1:" + proxies.get(id).port() + "/kafka");
    own.putIfAbsent("zookeeper.session.timeout.ms", "30000");
    return own;
  }

  @Override
  void start(int id) {
    brokers.put(id, Broker.start(configOf(id)));
  }

  void startBrokers(int count) {
    IntStream.rangeClosed(1, count).forEach(this::start);
  }

  @Override
  void stop(int id) {
    brokers.remove(id).close();
  }

  @Override
  Path logDirOf(int id) {
    return dir.resolve("data-" + id);
  }
}
