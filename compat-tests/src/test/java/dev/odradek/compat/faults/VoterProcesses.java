package dev.odradek.compat.faults;

import static java.util.stream.Collectors.joining;

import dev.odradek.compat.Secured;
import dev.odradek.compat.Voters;
import dev.odradek.platform.Proxy;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** Three processes that are each a broker and a voter. */
public final class VoterProcesses implements ProcessCluster {
  private static final List<String> LOGIN_BETWEEN_BROKERS =
      List.of(
          "inter.broker.listener.name=SASL_PLAINTEXT",
          "sasl.enabled.mechanisms=SCRAM-SHA-256",
          "sasl.scram.users=broker:secret",
          "listener.name.sasl_plaintext.scram-sha-256.sasl.jaas.config="
              + Secured.scramEntry("broker", "secret"));

  private final Namespaces network;
  private final boolean hasLogin;
  private final Nodes nodes;
  private final List<Integer> clientPorts =
      Stream.generate(Proxy::freePort).distinct().limit(BROKERS.size()).toList();
  private final List<Integer> voterPorts;

  /** They share this machine's loopback. Clients need no login, even if the brokers do. */
  public static VoterProcesses onLoopback(Path folder, boolean hasLoginBetweenBrokers) {
    return new VoterProcesses(folder, null, hasLoginBetweenBrokers);
  }

  /** Each runs on the network's host with its id. */
  static VoterProcesses on(Namespaces network, Path folder) {
    return new VoterProcesses(folder, network, false);
  }

  private VoterProcesses(Path folder, Namespaces network, boolean hasLogin) {
    this.hasLogin = hasLogin;
    this.network = network;
    voterPorts = Voters.of(BROKERS.size(), folder).ports();
    nodes = new Nodes(folder, this::setUp);
  }

  private void setUp(int id, ProcessBuilder command) {
    Nodes.set(
        command,
        Stream.of(
            "node.id=" + id,
            "process.roles=broker,controller",
            "controller.listener.names=CONTROLLER",
            "listeners=PLAINTEXT://%s,CONTROLLER://%s%s"
                .formatted(
                    address(id, clientPorts),
                    address(id, voterPorts),
                    hasLogin ? ",SASL_PLAINTEXT://127.0.0.1:0" : ""),
            "controller.quorum.voters="
                + BROKERS.stream()
                    .map(voter -> voter + "@" + address(voter, voterPorts))
                    .collect(joining(","))));
    if (hasLogin) {
      Nodes.set(command, LOGIN_BETWEEN_BROKERS.stream());
    }
    if (network != null) {
      network.on(id, command);
    }
  }

  private String address(int id, List<Integer> ports) {
    return (network == null ? "127.0.0.1" : network.address(id)) + ":" + ports.get(id - 1);
  }

  @Override
  public String addresses() {
    return BROKERS.stream().map(id -> address(id, clientPorts)).collect(joining(","));
  }

  @Override
  public Nodes nodes() {
    return nodes;
  }

  @Override
  public void start(List<Integer> ids) {
    nodes.start(ids);
  }

  @Override
  public void signal(int id, String signal) throws IOException {
    nodes.signal(id, signal);
  }

  @Override
  public void close() throws IOException {
    nodes.close();
  }
}
