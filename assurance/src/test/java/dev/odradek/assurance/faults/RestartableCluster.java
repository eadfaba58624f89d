package dev.odradek.assurance.faults;

import java.io.IOException;
import java.util.List;

/** Broker processes, of Odradek or of Apache Kafka, that can be stopped and started again. */
public interface RestartableCluster extends AutoCloseable {
  /** Returns the brokers' addresses in the order of their ids, with commas between them. */
  String addresses();

  default String address(int id) {
    return List.of(addresses().split(",")).get(id - 1);
  }

  /** Starts the brokers, and returns once all of them serve. */
  void start(List<Integer> ids) throws IOException;

  /** Sends SIGKILL, and returns once the process has ended. */
  void kill(int id) throws IOException;

  @Override
  void close() throws IOException;
}
