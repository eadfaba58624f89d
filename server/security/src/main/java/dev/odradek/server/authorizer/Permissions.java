package dev.odradek.server.authorizer;

import static dev.odradek.metadata.security.AclOperation.ALTER;
import static dev.odradek.metadata.security.AclOperation.ALTER_CONFIGS;
import static dev.odradek.metadata.security.AclOperation.CLUSTER_ACTION;
import static dev.odradek.metadata.security.AclOperation.CREATE;
import static dev.odradek.metadata.security.AclOperation.DELETE;
import static dev.odradek.metadata.security.AclOperation.DESCRIBE;
import static dev.odradek.metadata.security.AclOperation.DESCRIBE_CONFIGS;
import static dev.odradek.metadata.security.AclOperation.IDEMPOTENT_WRITE;
import static dev.odradek.metadata.security.AclOperation.READ;
import static dev.odradek.metadata.security.AclOperation.WRITE;
import static dev.odradek.metadata.security.ResourceType.CLUSTER;
import static dev.odradek.metadata.security.ResourceType.GROUP;
import static dev.odradek.metadata.security.ResourceType.TOPIC;
import static dev.odradek.metadata.security.ResourceType.TRANSACTIONAL_ID;

import dev.odradek.metadata.security.AclOperation;
import dev.odradek.metadata.security.ResourceType;
import java.util.stream.Stream;

/** What the sender of one request may do. */
public interface Permissions {
  /** On a broker with no authorizer. */
  Permissions ALL = (operation, type, name) -> true;

  /** The bit field of a response that was not asked for it. */
  int OPERATIONS_OMITTED = Integer.MIN_VALUE;

  /** For leaving things out, or trying another way: a no is not logged. */
  boolean permits(AclOperation operation, ResourceType type, String name);

  /** For what the request asks for: a no is logged. */
  default boolean authorize(AclOperation operation, ResourceType type, String name) {
    return permits(operation, type, name);
  }

  default boolean permitsWritingAnyTopic() {
    return true;
  }

  /** What may be done to a resource, as a response's bit field. */
  default int authorizedOperations(ResourceType type, String name, boolean isRequested) {
    if (!isRequested) {
      return OPERATIONS_OMITTED;
    }
    Stream<AclOperation> possible =
        switch (type) {
          case TOPIC ->
              Stream.of(
                  READ, WRITE, CREATE, DELETE, ALTER, DESCRIBE, DESCRIBE_CONFIGS, ALTER_CONFIGS);
          case GROUP -> Stream.of(READ, DELETE, DESCRIBE, DESCRIBE_CONFIGS, ALTER_CONFIGS);
          case TRANSACTIONAL_ID -> Stream.of(WRITE, DESCRIBE);
          case CLUSTER ->
              permits(DESCRIBE, type, name)
                  ? Stream.of(
                      CREATE,
                      ALTER,
                      DESCRIBE,
                      CLUSTER_ACTION,
                      DESCRIBE_CONFIGS,
                      ALTER_CONFIGS,
                      IDEMPOTENT_WRITE)
                  : Stream.empty();
        };
    return possible
        .filter(each -> permits(each, type, name))
        .mapToInt(each -> 1 << each.id())
        .sum();
  }
}
