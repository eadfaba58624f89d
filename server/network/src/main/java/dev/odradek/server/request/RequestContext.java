package dev.odradek.server.request;

import static dev.odradek.metadata.security.AclOperation.DESCRIBE;
import static dev.odradek.metadata.security.ResourceType.CLUSTER;

import dev.odradek.metadata.admin.ApiException;
import dev.odradek.metadata.admin.MutationQuota;
import dev.odradek.metadata.security.AclOperation;
import dev.odradek.metadata.security.ResourceType;
import dev.odradek.server.authorizer.Permissions;
import dev.odradek.server.security.SaslServerAuthenticator;
import java.util.concurrent.Executor;
import java.util.function.BooleanSupplier;

/**
 * What a handler knows about one request besides its body: the sender, the sender's permissions,
 * and the connection.
 */
public interface RequestContext {
  int version();

  String clientId();

  ConnectionInfo connectionInfo();

  /**
   * Returns a test for whether the connection is still open, which any thread may call after the
   * request has ended. It is false for a request that did not come over a socket.
   */
  default BooleanSupplier connectionStatus() {
    return () -> false;
  }

  /**
   * Has the action run once the connection has closed, on any thread. Returns what cancels that.
   * Nothing runs for a request that did not come over a socket.
   */
  default Runnable whenClosed(Runnable action) {
    return () -> {};
  }

  SaslServerAuthenticator authenticator();

  Permissions permissions();

  /** Returns true if the principal may do the operation on the resource. A denial is logged. */
  default boolean authorize(AclOperation operation, ResourceType type, String name) {
    return permissions().authorize(operation, type, name);
  }

  default void authorizeOrThrow(AclOperation operation, ResourceType type, String name)
      throws ApiException {
    if (!authorize(operation, type, name)) {
      throw ApiException.authorizationFailed(type);
    }
  }

  default boolean authorizeOnCluster(AclOperation operation) {
    return authorize(operation, CLUSTER, ResourceType.CLUSTER_NAME);
  }

  /**
   * Returns true if the principal may do the operation on the cluster. A denial is not logged, so
   * use it where another permission would do instead.
   */
  default boolean isPermittedOnCluster(AclOperation operation) {
    return permissions().permits(operation, CLUSTER, ResourceType.CLUSTER_NAME);
  }

  /** Returns true if a listing may show the resource to the principal. A denial is not logged. */
  default boolean canDescribe(ResourceType type, String name) {
    return permissions().permits(DESCRIBE, type, name);
  }

  /**
   * Returns the most bytes that the client's quota allows one fetch to return, which is 0 while it
   * is over the quota.
   */
  int maxFetchBytesByQuota();

  /**
   * Returns the client's {@code controller_mutation_rate} for this request. A request without a
   * connection has none.
   *
   * @param isStrict whether a client over the quota is rejected, or only throttled afterwards
   */
  default MutationQuota mutationQuota(boolean isStrict) {
    return MutationQuota.UNLIMITED;
  }

  /** Puts at least this throttle time in the response, and throttles the connection for it. */
  default void throttleFor(int throttleTimeMs) {}

  /** Exempts the request from client quotas, as inter-broker and SASL requests are. */
  void exemptFromQuotas();

  /** Returns an executor that runs tasks on the connection's event loop. */
  Executor eventLoop();

  /**
   * Reports that a Produce has appended all that it will. Its frame is released, so the handler
   * must not touch the records again, and the connection's next Produce may start.
   */
  void finishAppending();

  /**
   * Registers how to complete a delayed request early. {@code completeNow} runs on the event loop
   * if the connection closes, or if a request that should not wait is queued behind this one. It
   * may run more than once.
   */
  void onCompleteEarly(Runnable completeNow);

  /** Suppresses the response, as for a Produce with {@code acks=0}. */
  void sendNoResponse();

  /**
   * Closes the connection after this request's response has been written or suppressed.
   *
   * @param reason for the log, as a clause that can follow "because"
   */
  void closeAfterResponse(String reason);
}
