package dev.odradek.assurance.faults;

import dev.odradek.platform.FaultyTcpProxy;
import dev.odradek.platform.LocalDisk;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;

/**
 * The faults that {@link FaultsTest} injects, by name. Each fault has been undone when its method
 * returns.
 */
record FaultCatalog(ProcessCluster cluster, VerifiedLoad load, Random random) {
  interface Fault {
    /**
     * Injects the fault. The broker ids are in a random order, and the first is the main victim.
     */
    void inject(List<Integer> victims) throws Exception;
  }

  private Map<String, Fault> ofAnyCluster() {
    Map<String, Fault> faults = new TreeMap<>();
    faults.put("KILL", victims -> killForAWhile(victims.subList(0, 1)));
    faults.put("KILL_TWO", victims -> killForAWhile(victims.subList(0, 2)));
    faults.put("KILL_ALL", this::killForAWhile);
    faults.put("PAUSE", victims -> pause(victims.get(0)));
    faults.put("ROLLING_RESTART", this::restartInTurn);
    return faults;
  }

  Map<String, Fault> onZooKeeper(ZooKeeperProcessCluster processes) {
    Map<String, Fault> faults = ofAnyCluster();
    faults.put("WIPED_DISK", victims -> replace(victims.get(0)));
    faults.put(
        "CUT_FROM_FOLLOWERS", victims -> cut(processes.proxiesOf(victims.get(0)).subList(0, 1)));
    faults.put(
        "CUT_FROM_ZOOKEEPER", victims -> cut(processes.proxiesOf(victims.get(0)).subList(1, 2)));
    faults.put("CUT_FROM_BOTH", victims -> cut(processes.proxiesOf(victims.get(0))));
    faults.put(
        "ZOOKEEPER_RESTART",
        victims -> {
          processes.killZooKeeper();
          sleepRandomly();
          processes.startZooKeeper();
        });
    faults.put(
        "ZOOKEEPER_PAUSE",
        victims -> {
          processes.signalZooKeeper("STOP");
          sleepRandomly();
          processes.signalZooKeeper("CONT");
        });
    faults.put(
        "KILL_WHILE_ZOOKEEPER_IS_DOWN",
        victims -> {
          processes.killZooKeeper();
          processes.signal(victims.get(0), "KILL");
          sleepRandomly();
          processes.startZooKeeper();
          processes.start(victims.get(0));
        });
    return faults;
  }

  Map<String, Fault> onVoters(NetworkNamespaces network) {
    Map<String, Fault> faults = ofAnyCluster();
    faults.put("REPLACED_VOTER", victims -> replace(victims.get(0)));
    faults.put("REPLACED_VOTER_BESIDE_A_STALE_ONE", this::replaceBesideStaleVoter);
    faults.put(
        "ONE_WAY_CUT", victims -> cut(network, () -> network.drop(victims.get(0), victims.get(1))));
    faults.put(
        "ONE_WAY_CUTS_IN_A_RING",
        victims ->
            cut(
                network,
                () -> {
                  for (int i = 0; i < victims.size(); i++) {
                    network.drop(victims.get(i), victims.get((i + 1) % victims.size()));
                  }
                }));
    faults.put(
        "RECEIVES_NOTHING", victims -> cut(network, () -> network.dropIncoming(victims.get(0))));
    faults.put(
        "SENDS_NOTHING", victims -> cut(network, () -> network.dropOutgoing(victims.get(0))));
    return faults;
  }

  private void killForAWhile(List<Integer> victims) throws Exception {
    for (int id : victims) {
      cluster.signal(id, "KILL");
    }
    Thread.sleep(random.nextInt(3000));
    cluster.start(victims);
  }

  private void pause(int victim) throws Exception {
    cluster.signal(victim, "STOP");
    sleepRandomly();
    cluster.signal(victim, "CONT");
  }

  private void restartInTurn(List<Integer> victims) throws IOException {
    for (int id : victims) {
      cluster.signal(id, "TERM");
      cluster.start(List.of(id));
    }
  }

  private void replace(int victim) throws IOException {
    // Other faults may hit a cluster that is still recovering. A lost disk is only guaranteed to be
    // harmless while the other replicas are in sync.
    load.awaitFullIsrs();
    killAndEmpty(victim);
    cluster.start(List.of(victim));
  }

  /**
   * For a while, the only voters that run are an empty one and one that has missed changes. If they
   * formed a quorum, the stale broker would become leader, and the third would truncate
   * acknowledged records.
   */
  private void replaceBesideStaleVoter(List<Integer> victims) throws Exception {
    int replaced = victims.get(0);
    int stale = victims.get(1);
    int current = victims.get(2);
    load.awaitFullIsrs();
    cluster.signal(stale, "STOP");
    load.awaitWritesToEveryPartition();
    cluster.signal(current, "KILL");
    killAndEmpty(replaced);
    cluster.nodes().launch(replaced);
    cluster.signal(stale, "CONT");
    Thread.sleep(10_000); // Long enough for an election, and for the others' sessions to end.
    sleepRandomly();
    cluster.start(List.of(current, replaced));
  }

  private void killAndEmpty(int victim) throws IOException {
    cluster.signal(victim, "KILL");
    new LocalDisk().deleteTree(cluster.nodes().dataOf(victim));
  }

  private void cut(List<FaultyTcpProxy> proxies) throws Exception {
    proxies.forEach(FaultyTcpProxy::dropTraffic);
    sleepRandomly();
    for (FaultyTcpProxy proxy : proxies) {
      proxy.restoreTraffic();
    }
  }

  private void cut(NetworkNamespaces network, Runnable drops) throws InterruptedException {
    drops.run();
    sleepRandomly();
    network.heal();
  }

  /**
   * Sleeps for a time that may be shorter or longer than the session timeout and the replica lag
   * limit.
   */
  private void sleepRandomly() throws InterruptedException {
    Thread.sleep(random.nextInt(14_000));
  }
}
