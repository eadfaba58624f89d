package dev.odradek.assurance.faults;

import static java.util.stream.Collectors.joining;

import dev.odradek.compat.SecuredMode;
import dev.odradek.integration.VoterConfigs;
import dev.odradek.platform.FaultyTcpProxy;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** Three child processes, each of which is both a broker and a voter. */
public final class VoterProcessCluster implements ProcessCluster {
  private static final List<String> INTER_BROKER_SASL =
      List.of(
          "inter.broker.listener.name=SASL_PLAINTEXT",
          "sasl.enabled.mechanisms=SCRAM-SHA-256",
          "sasl.scram.users=broker:secret",
          "listener.name.sasl_plaintext.scram-sha-256.sasl.jaas.config="
              + SecuredMode.scramEntry("broker", "secret"));

  private final NetworkNamespaces network;
  private final boolean hasInterBrokerSasl;
  private final BrokerProcesses nodes;
  private final List<Integer> clientPorts =
      Stream.generate(FaultyTcpProxy::freePort).distinct().limit(BROKERS.size()).toList();
  private final List<Integer> voterPorts;

  /**
   * Returns a cluster on the loopback address. Clients never authenticate, even if the brokers do
   * with each other.
   */
  public static VoterProcessCluster onLoopback(Path dir, boolean hasLoginBetweenBrokers) {
    return new VoterProcessCluster(dir, null, hasLoginBetweenBrokers);
  }

  /** Returns a cluster in which each broker runs on the host with its id. */
  static VoterProcessCluster on(NetworkNamespaces network, Path dir) {
    return new VoterProcessCluster(dir, network, false);
  }

  private VoterProcessCluster(Path dir, NetworkNamespaces network, boolean hasInterBrokerSasl) {
    this.hasInterBrokerSasl = hasInterBrokerSasl;
    this.network = network;
    voterPorts = VoterConfigs.of(BROKERS.size(), dir).ports();
    nodes = new BrokerProcesses(dir, this::setUp);
  }

  private void setUp(int id, ProcessBuilder command) {
    BrokerProcesses.set(
        command,
        Stream.of(
            "node.id=" + id,
            "process.roles=broker,controller",
            "controller.listener.names=CONTROLLER",
            "listeners=PLAINTEXT://%s,CONTROLLER://%s%s"
                .formatted(
                    address(id, clientPorts),
                    address(id, voterPorts),
                    hasInterBrokerSasl ? ",SASL_PLAINTEXT://127.0.0.1:0" : ""),
            "controller.quorum.voters="
                + BROKERS.stream()
                    .map(voter -> voter + "@" + address(voter, voterPorts))
                    .collect(joining(","))));
    if (hasInterBrokerSasl) {
      BrokerProcesses.set(command, INTER_BROKER_SASL.stream());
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
  public BrokerProcesses nodes() {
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
