package dev.odradek.metadata.security;

import java.util.Optional;
import java.util.stream.Stream;

/** An operation that an ACL allows or denies, with its id on the wire and its name in Kafka. */
public enum AclOperation {
  ALL(2, "All"),
  READ(3, "Read"),
  WRITE(4, "Write"),
  CREATE(5, "Create"),
  DELETE(6, "Delete"),
  ALTER(7, "Alter"),
  DESCRIBE(8, "Describe"),
  CLUSTER_ACTION(9, "ClusterAction"),
  DESCRIBE_CONFIGS(10, "DescribeConfigs"),
  ALTER_CONFIGS(11, "AlterConfigs"),
  IDEMPOTENT_WRITE(12, "IdempotentWrite"),
  CREATE_TOKENS(13, "CreateTokens"),
  DESCRIBE_TOKENS(14, "DescribeTokens"),
  TWO_PHASE_COMMIT(15, "TwoPhaseCommit");

  private final byte id;
  private final String kafkaName;

  AclOperation(int id, String kafkaName) {
    this.id = (byte) id;
    this.kafkaName = kafkaName;
  }

  public static Optional<AclOperation> of(byte id) {
    return Stream.of(values()).filter(each -> each.id == id).findAny();
  }

  public byte id() {
    return id;
  }

  public String kafkaName() {
    return kafkaName;
  }

  /**
   * Returns true if allowing this operation also allows {@code other}. Denying one implies nothing.
   */
  boolean implies(AclOperation other) {
    return switch (this) {
      case READ, WRITE, DELETE, ALTER -> other == DESCRIBE;
      case ALTER_CONFIGS -> other == DESCRIBE_CONFIGS;
      default -> false;
    };
  }
}
