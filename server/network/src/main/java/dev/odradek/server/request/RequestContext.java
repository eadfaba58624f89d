package dev.odradek.server.request;

import static dev.odradek.metadata.security.AclOperation.DESCRIBE;
import static dev.odradek.metadata.security.ResourceType.CLUSTER;

import dev.odradek.metadata.admin.ApiException;
import dev.odradek.metadata.security.AclOperation;
import dev.odradek.metadata.security.ResourceType;
import dev.odradek.server.authorizer.Permissions;
import dev.odradek.server.security.SaslServerAuthenticator;
import java.util.concurrent.Executor;

/** The sender of one request, and what a handler may ask of its connection. */
public interface RequestContext {
  int version();

  String clientId();

  ConnectionInfo connectionInfo();

  SaslServerAuthenticator authenticator();

  Permissions permissions();

  /** A no is logged. */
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

  /** For a right that has another as its alternative, and so is not missed. */
  default boolean isPermittedOnCluster(AclOperation operation) {
    return permissions().permits(operation, CLUSTER, ResourceType.CLUSTER_NAME);
  }

  /** Whether a listing shows the resource to it. */
  default boolean canDescribe(ResourceType type, String name) {
    return permissions().permits(DESCRIBE, type, name);
  }

  /** What its quota lets one fetch bring. */
  int maxFetchBytesByQuota();

  /** Says that the request is one broker's to another, which no quota may slow. */
  void exemptFromQuotas();

  /** The connection's event loop. */
  Executor eventLoop();

  /** Says that a Produce has appended all it will. Its bytes are freed, and the next may start. */
  void finishAppending();

  /**
   * Runs {@code completeNow} on the loop, should the client come to need something else, or leave.
   */
  void onCompleteEarly(Runnable completeNow);

  void sendNoResponse();

  /** Closes the connection once the response has had its turn. */
  void closeAfterResponse(String reason);
}
