package dev.odradek.server.api;

import static dev.odradek.metadata.access.Operation.DESCRIBE;
import static dev.odradek.metadata.access.ResourceType.CLUSTER;

import dev.odradek.metadata.access.Operation;
import dev.odradek.metadata.access.ResourceType;
import dev.odradek.metadata.admin.Refusal;
import dev.odradek.server.access.Rights;
import dev.odradek.server.security.Login;
import java.util.concurrent.Executor;

/** The sender of one request, and what a handler may ask of its connection. */
public interface Caller {
  int version();

  String clientId();

  Peer peer();

  Login login();

  Rights rights();

  /** A no is logged. */
  default boolean may(Operation operation, ResourceType type, String name) {
    return rights().allow(operation, type, name);
  }

  default void require(Operation operation, ResourceType type, String name) throws Refusal {
    if (!may(operation, type, name)) {
      throw Refusal.denied(type);
    }
  }

  default boolean mayOnCluster(Operation operation) {
    return may(operation, CLUSTER, ResourceType.CLUSTER_NAME);
  }

  /** For a right that has another as its alternative, and so is not missed. */
  default boolean hasOnCluster(Operation operation) {
    return rights().include(operation, CLUSTER, ResourceType.CLUSTER_NAME);
  }

  /** Whether a listing shows the resource to it. */
  default boolean sees(ResourceType type, String name) {
    return rights().include(DESCRIBE, type, name);
  }

  /** What its quota lets one fetch bring. */
  int fetchAllowanceBytes();

  /** Says that the request is one broker's to another, which no quota may slow. */
  void waiveQuotas();

  /** The connection's event loop. */
  Executor loop();

  /** Says that a Produce has appended all it will. Its bytes are freed, and the next may start. */
  void finishAppending();

  /**
   * Runs {@code answerNow} on the loop, should the client come to need something else, or leave.
   */
  void onImpatience(Runnable answerNow);

  void sendNoResponse();

  /** Closes the connection once the response has had its turn. */
  void hangUp(String reason);
}
