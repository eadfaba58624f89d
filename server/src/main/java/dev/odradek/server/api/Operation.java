package dev.odradek.server.api;

import java.util.stream.Stream;

/** What can be done to a resource, in the order of Kafka's ids. */
public enum Operation {
  UNKNOWN,
  ANY,
  ALL,
  READ,
  WRITE,
  CREATE,
  DELETE,
  ALTER,
  DESCRIBE,
  CLUSTER_ACTION,
  DESCRIBE_CONFIGS,
  ALTER_CONFIGS,
  IDEMPOTENT_WRITE;

  private static final int NOT_ASKED = Integer.MIN_VALUE;

  /** What a client may do to a topic, as a response's bit field. There are no ACLs to narrow it. */
  public static int onTopic(boolean isAsked) {
    return isAsked
        ? bits(READ, WRITE, CREATE, DELETE, ALTER, DESCRIBE, DESCRIBE_CONFIGS, ALTER_CONFIGS)
        : NOT_ASKED;
  }

  public static int onGroup(boolean isAsked) {
    return isAsked ? bits(READ, DELETE, DESCRIBE, DESCRIBE_CONFIGS, ALTER_CONFIGS) : NOT_ASKED;
  }

  public static int onCluster(boolean isAsked) {
    return isAsked
        ? bits(
            CREATE,
            ALTER,
            DESCRIBE,
            CLUSTER_ACTION,
            DESCRIBE_CONFIGS,
            ALTER_CONFIGS,
            IDEMPOTENT_WRITE)
        : NOT_ASKED;
  }

  @SuppressWarnings("EnumOrdinal") // The constants are declared in id order.
  private static int bits(Operation... operations) {
    return Stream.of(operations).mapToInt(operation -> 1 << operation.ordinal()).sum();
  }
}
