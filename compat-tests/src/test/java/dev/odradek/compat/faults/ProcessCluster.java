package dev.odradek.compat.faults;

import java.io.IOException;
import java.util.List;

/** Three brokers as processes, wherever their metadata is. */
public interface ProcessCluster extends AutoCloseable {
  List<Integer> BROKERS = List.of(1, 2, 3);

  String addresses();

  BrokerProcesses nodes();

  /** Returns once all of them serve. */
  void start(List<Integer> ids) throws IOException;

  /** Signals are named as kill takes them. After KILL or TERM, the process has ended. */
  void signal(int id, String signal) throws IOException;

  @Override
  void close() throws IOException;
}
