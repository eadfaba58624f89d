package dev.odradek.assurance.faults;

import dev.odradek.compat.ChildProcess;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;

/**
 * Simulates hosts as network namespaces on one bridge, so that packets between them can be dropped
 * in one direction. The hosts are numbered from 1, and this process reaches them all. It needs
 * root, {@code ip} and {@code nft}.
 */
final class NetworkNamespaces implements AutoCloseable {
  /** The addresses are from 198.18.0.0/15, which is reserved for tests. */
  private final int subnet = ThreadLocalRandom.current().nextInt(1, 255);

  private final String bridge = "odradek" + subnet;
  private final List<Integer> hosts = new ArrayList<>();

  NetworkNamespaces(int count) {
    run("ip link add " + bridge + " type bridge");
    try {
      run("ip address add %s/24 dev %s".formatted(address(254), bridge));
      run("ip link set " + bridge + " up");
      for (int host = 1; host <= count; host++) {
        add(host);
      }
    } catch (RuntimeException | AssertionError e) {
      close();
      throw e;
    }
  }

  private void add(int host) {
    run("ip netns add " + name(host));
    hosts.add(host);
    run("ip link add %1$s type veth peer name eth0 netns %1$s".formatted(name(host)));
    run("ip link set %s master %s up".formatted(name(host), bridge));
    runOn(host, "ip address add " + address(host) + "/24 dev eth0");
    runOn(host, "ip link set eth0 up");
    runOn(host, "ip link set lo up");
    runOn(host, "nft add table inet cuts");
    runOn(host, "nft add chain inet cuts incoming { type filter hook input priority 0 ; }");
    runOn(host, "nft add chain inet cuts outgoing { type filter hook output priority 0 ; }");
  }

  private String name(int host) {
    return bridge + "-" + host;
  }

  String address(int host) {
    return "198.18." + subnet + "." + host;
  }

  /** Makes the command run on the host. It keeps its process id, so signals reach it. */
  ProcessBuilder on(int host, ProcessBuilder command) {
    command.command().addAll(0, List.of("ip", "netns", "exec", name(host)));
    return command;
  }

  /** Drops what one host sends to another. The other direction stays open. */
  void drop(int from, int to) {
    runOn(to, "nft add rule inet cuts incoming ip saddr " + address(from) + " drop");
  }

  /** Drops all that the host receives from elsewhere, this process included. */
  void dropIncoming(int host) {
    runOn(host, "nft add rule inet cuts incoming iifname eth0 drop");
  }

  /** Drops all that the host sends elsewhere. */
  void dropOutgoing(int host) {
    runOn(host, "nft add rule inet cuts outgoing oifname eth0 drop");
  }

  /** Removes every rule that drops packets. */
  void heal() {
    hosts.forEach(host -> runOn(host, "nft flush table inet cuts"));
  }

  private void runOn(int host, String line) {
    ChildProcess.run(on(host, new ProcessBuilder(line.split(" "))));
  }

  private static void run(String line) {
    ChildProcess.run(new ProcessBuilder(line.split(" ")));
  }

  /** Deletes the namespaces. The caller has to end the processes in them. */
  @Override
  public void close() {
    hosts.forEach(host -> run("ip netns delete " + name(host)));
    run("ip link delete " + bridge);
  }
}
