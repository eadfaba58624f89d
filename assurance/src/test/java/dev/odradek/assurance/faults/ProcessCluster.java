package dev.odradek.assurance.faults;

import java.io.IOException;
import java.util.List;

/** A cluster of three broker processes, on ZooKeeper or on voters. */
public interface ProcessCluster extends RestartableCluster {
  List<Integer> BROKERS = List.of(1, 2, 3);

  BrokerProcesses nodes();

  /**
   * Sends a signal, named as for {@code kill}. After KILL or TERM, it returns once the process has
   * ended.
   */
  void signal(int id, String signal) throws IOException;

  @Override
  default void kill(int id) throws IOException {
    signal(id, "KILL");
  }
}
