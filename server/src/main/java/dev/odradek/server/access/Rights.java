package dev.odradek.server.access;

import static dev.odradek.metadata.access.Operation.ALTER;
import static dev.odradek.metadata.access.Operation.ALTER_CONFIGS;
import static dev.odradek.metadata.access.Operation.CLUSTER_ACTION;
import static dev.odradek.metadata.access.Operation.CREATE;
import static dev.odradek.metadata.access.Operation.DELETE;
import static dev.odradek.metadata.access.Operation.DESCRIBE;
import static dev.odradek.metadata.access.Operation.DESCRIBE_CONFIGS;
import static dev.odradek.metadata.access.Operation.IDEMPOTENT_WRITE;
import static dev.odradek.metadata.access.Operation.READ;
import static dev.odradek.metadata.access.Operation.WRITE;
import static dev.odradek.metadata.access.ResourceType.CLUSTER;
import static dev.odradek.metadata.access.ResourceType.GROUP;
import static dev.odradek.metadata.access.ResourceType.TOPIC;
import static dev.odradek.metadata.access.ResourceType.TRANSACTIONAL_ID;

import dev.odradek.metadata.access.Operation;
import dev.odradek.metadata.access.ResourceType;
import java.util.stream.Stream;

/** What the sender of one request may do. */
public interface Rights {
  /** On a broker with no authorizer. */
  Rights ALL = (operation, type, name) -> true;

  /** The bit field of a response that was not asked for it. */
  int NOT_ASKED = Integer.MIN_VALUE;

  /** For leaving things out, or trying another way: a no is not logged. */
  boolean include(Operation operation, ResourceType type, String name);

  /** For what the request asks for: a no is logged. */
  default boolean allow(Operation operation, ResourceType type, String name) {
    return include(operation, type, name);
  }

  default boolean includeWritingSomeTopic() {
    return true;
  }

  /** What may be done to a resource, as a response's bit field. */
  default int bitsOn(ResourceType type, String name, boolean isAsked) {
    if (!isAsked) {
      return NOT_ASKED;
    }
    Stream<Operation> possible =
        switch (type) {
          case TOPIC ->
              Stream.of(
                  READ, WRITE, CREATE, DELETE, ALTER, DESCRIBE, DESCRIBE_CONFIGS, ALTER_CONFIGS);
          case GROUP -> Stream.of(READ, DELETE, DESCRIBE, DESCRIBE_CONFIGS, ALTER_CONFIGS);
          case TRANSACTIONAL_ID -> Stream.of(WRITE, DESCRIBE);
          case CLUSTER ->
              include(DESCRIBE, type, name)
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
        .filter(each -> include(each, type, name))
        .mapToInt(each -> 1 << each.id())
        .sum();
  }
}
