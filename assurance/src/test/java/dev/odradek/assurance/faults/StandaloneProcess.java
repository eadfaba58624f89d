package dev.odradek.assurance.faults;

import dev.odradek.platform.FaultyTcpProxy;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** One broker process, with no ZooKeeper and no other voter. */
final class StandaloneProcess implements RestartableCluster {
  private final String address = "127.0.0.1:" + FaultyTcpProxy.freePort();
  private final BrokerProcesses nodes;

  StandaloneProcess(Path dir) {
    nodes =
        new BrokerProcesses(
            dir,
            (id, command) ->
                BrokerProcesses.set(
                    command,
                    Stream.of("listeners=PLAINTEXT://" + address, "min.insync.replicas=1")));
  }

  @Override
  public String addresses() {
    return address;
  }

  @Override
  public void start(List<Integer> ids) {
    nodes.start(ids);
  }

  @Override
  public void kill(int id) throws IOException {
    nodes.signal(id, "KILL");
  }

  @Override
  public void close() throws IOException {
    nodes.close();
  }
}
