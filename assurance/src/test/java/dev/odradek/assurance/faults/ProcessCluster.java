package dev.odradek.assurance.faults;

import java.io.IOException;
import java.util.List;

/** A cluster of three broker processes, on ZooKeeper or on voters. */
public interface ProcessCluster extends AutoCloseable {
  List<Integer> BROKERS = List.of(1, 2, 3);

  String addresses();

  BrokerProcesses nodes();

  /** Starts the brokers, and returns once all of them serve. */
  void start(List<Integer> ids) throws IOException;

  /**
   * Sends a signal, named as for {@code kill}. After KILL or TERM, it returns once the process has
   * ended.
   */
  void signal(int id, String signal) throws IOException;

  @Override
  void close() throws IOException;
}
